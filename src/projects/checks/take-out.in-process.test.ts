import { readdirSync, readFileSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { takeOut, Unfit } from "./take-out.ts";

const BUNDLE = { "worker.js": "export default {};", "public/css/a.css": "a {}" };

/** Gives a function that lays out what a step left, each time in a folder of its own. */
function steps() {
  const { root, write } = createWorld();
  let count = 0;
  return (files) => {
    const from = join(root, `left-${++count}`);
    const to = `${from}-out`;
    write(from, files);
    return { from, to, take: () => takeOut(from, ["worker.js", "public"], to) };
  };
}

test("it copies the named entries, and the hash follows their paths and content", async () => {
  const left = steps();
  const { to, take } = left({ ...BUNDLE, "other.txt": "stays" });
  const id = await take();
  expect(readdirSync(to).sort()).toEqual(["public", "worker.js"]);
  expect(readFileSync(join(to, "public/css/a.css"), "utf8")).toBe("a {}");
  expect(await left(BUNDLE).take()).toBe(id);
  expect(await left({ ...BUNDLE, "public/css/a.css": "b {}" }).take()).not.toBe(id);
  expect(await left({ "worker.js": BUNDLE["worker.js"], "public/css/b.css": "a {}" }).take()).not.toBe(id);
});

test("a missing entry, a link, and too many bytes are the step's fault", async () => {
  const left = steps();
  async function refuses({ take }, text) {
    const error = await take().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Unfit);
    expect(error.message).toContain(text);
  }
  await refuses(left({ "worker.js": "" }), "public is missing");
  for (const target of ["../worker.js", "css", "nowhere"]) {
    const linked = left(BUNDLE);
    symlinkSync(target, join(linked.from, "public/link"));
    await refuses(linked, "public/link is a link");
    expect(readdirSync(join(linked.to, "public"))).toEqual(["css"]);
  }
  const large = left(BUNDLE);
  truncateSync(join(large.from, "public/css/a.css"), 100 * 2 ** 20);
  await refuses(large, "larger than 100 MiB");
});
