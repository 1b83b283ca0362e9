import { symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const PROJECT = fileURLToPath(new URL("..", import.meta.url));
export const ENTRY = join(PROJECT, "dist/slipway.cjs");

const MODULES = [
  "host/host",
  "rigs/binding",
  "rigs/locate",
  "gate/submissions/submit",
  "store/processes/runner",
  "runner-client/summon",
  "store/queue/submissions",
  "store/queue/messages",
  "host/processes/processes",
  "projects/app/workerd",
  "store/database/database",
  "store/apps/projects",
  "store/apps/releases",
  "store/queue/trials",
];

/** Slipway's own operations, for preparing and watching a home. What is timed goes through the built command. */
export async function loadProduct(folder) {
  const outfile = join(folder, "product.cjs");
  const files = [...MODULES.map((name) => `src/${name}`), "test/temporal-server"];
  const contents = files.map((file) => `export * from "./${file}.ts";`).join("\n");
  await build({
    stdin: { contents, resolveDir: PROJECT },
    outfile,
    bundle: true,
    platform: "node",
    external: ["@photostructure/sqlite", "workerd", "esbuild", "playwright-core"],
  });
  symlinkSync(join(PROJECT, "node_modules"), join(folder, "node_modules"));
  return createRequire(import.meta.url)(outfile);
}
