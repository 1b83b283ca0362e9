import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../../test/world.ts";
import { bundleWorker } from "../bundle-worker.ts";
import { touchesUi } from "./touches-ui.ts";

test("a script is not spared when the Worker imports one, or may", async () => {
  const world = createWorld();
  async function bundled(folder) {
    const source = `import { page } from "../${folder}/page.ts"; export default { fetch: () => new Response(page) };`;
    world.write(world.root, { "src/worker.ts": source, [`${folder}/page.ts`]: 'export const page = "Hi";' });
    await bundleWorker(world.root, join(world.root, "out"), () => {});
    return readFileSync(join(world.root, "out/worker.js"), "utf8");
  }
  const workers = [await bundled("src"), await bundled("scripts"), undefined];
  expect(workers.map((worker) => touchesUi(["scripts/page.ts"], worker))).toEqual([false, true, true]);
});
