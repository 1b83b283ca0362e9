import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, PROJECT } from "./world.ts";

const ROWS = [
  ["cli", "mcp", "http", "web"],
  ["operations"],
  ["runner", "doctor"],
  ["changes"],
  ["projects"],
  ["gate"],
  ["workspaces", "forges"],
  ["checks"],
  ["rigs"],
  ["runner-client", "hooks"],
  ["git", "store", "settings", "host"],
];
const FOLDERS = ROWS.flat();
const rowOf = (folder) => ROWS.findIndex((row) => row.includes(folder));

/** The files that break a rule, in a project that has only these files and Slipway's own linter settings. */
function offenders(rule, files) {
  const { root, write } = createWorld();
  write(root, { ...files, ".gitignore": "node_modules\n", "biome.json": readFileSync(join(PROJECT, "biome.json")) });
  const args = ["lint", "--reporter=github", "--max-diagnostics=none", "src"];
  const { stdout } = spawnSync(join(PROJECT, "node_modules/.bin/biome"), args, { cwd: root, encoding: "utf8" });
  const found = stdout.matchAll(new RegExp(`^::error title=lint/\\w+/${rule},file=.*?(src/[^,]+)`, "gm"));
  return [...found].map((match) => match[1]).sort();
}

test("every folder under src has a row", () => {
  const folders = readdirSync(join(PROJECT, "src"), { withFileTypes: true }).filter((entry) => entry.isDirectory());
  expect(FOLDERS).toEqual(expect.arrayContaining(folders.map(({ name }) => name)));
});

test("an import that points up the table is an error, and no other is", () => {
  const files = {};
  const upward = [];
  for (const from of FOLDERS) {
    for (const to of FOLDERS) {
      const forms = {
        [`src/${from}/${to}.ts`]: `import { a } from "../${to}/a.ts";\nexport const b = a;\n`,
        [`src/${from}/deep/${to}.ts`]: `export const b = await import("../../${to}/deep/a.ts");\n`,
        [`src/${from}/${to}-type.ts`]: `export type { A } from "../${to}/a.ts";\n`,
      };
      Object.assign(files, forms, { [`src/${from}/${to}.test.ts`]: `import "../${to}/a.ts";\n` });
      if (rowOf(to) < rowOf(from)) upward.push(...Object.keys(forms));
    }
  }
  expect(offenders("noRestrictedImports", files)).toEqual(upward.sort());
});

test("a command, tool or route reaches the core only through an operation", () => {
  const doors = { "src/cli/commands/gate": "../../..", "src/mcp/tools": "../..", "src/http/routes": "../.." };
  const allowed = ["operations", "settings", "host"];
  const files = {};
  const banned = [];
  for (const [door, src] of Object.entries(doors)) {
    for (const to of ROWS.slice(1).flat()) {
      files[`${door}/uses-${to}.ts`] = `import { a } from "${src}/${to}/deep/a.ts";\nexport const b = a;\n`;
      if (!allowed.includes(to)) banned.push(`${door}/uses-${to}.ts`);
    }
  }
  expect(offenders("noRestrictedImports", files)).toEqual(banned.sort());
});

test("no command has an inline import", () => {
  const folder = join(PROJECT, "src/cli/commands");
  // An index loads the command that is asked for, and the runner a project's checks when it first meets one.
  const loaders = /(^|\/)index\.ts$|^gate\/runner\.ts$|\.test\.ts$/;
  const commands = readdirSync(folder, { recursive: true }).filter(
    (name) => name.endsWith(".ts") && !loaders.test(name),
  );
  expect(commands).toContain("gate/land.ts");
  expect(commands.filter((name) => readFileSync(join(folder, name), "utf8").includes("import("))).toEqual([]);
});

test("a cycle along a row is an error", () => {
  const files = { "src/git/a.ts": 'import "../store/b.ts";\n', "src/store/b.ts": 'import "../git/a.ts";\n' };
  expect(offenders("noImportCycles", files)).toEqual(Object.keys(files));
});

test("only the entry points and tests may read process.env", () => {
  const banned = FOLDERS.map((folder) => `src/${folder}/a.ts`);
  const paths = [...banned, "src/cli/main.ts", "src/index.ts", "src/gate/a.test.ts"];
  const files = Object.fromEntries(paths.map((path) => [path, "export const home = process.env.HOME;\n"]));
  expect(offenders("noProcessEnv", files)).toEqual(banned.sort());
});
