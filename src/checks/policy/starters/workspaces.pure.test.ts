import { expect, test } from "vitest";
import { parsePolicy } from "../policy.ts";
import { starterPolicy } from "./starter.ts";

async function checksFor(files, needsImage = false) {
  const texts = Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, typeof text === "string" ? text : JSON.stringify(text)]),
  );
  return (await parsePolicy(starterPolicy({ paths: Object.keys(texts), texts }, { needsImage }).source)).checks;
}

const member = (name, more = {}) => ({ [`p/${name}/package.json`]: { name, scripts: { test: "true" }, ...more } });
const workspace = (scripts, workspaces = ["p/*"]) => ({ "package.json": { workspaces, scripts }, ...member("a") });

test("checks are traced and independent, but for a need on the build", async () => {
  const files = { "package.json": { scripts: { lint: "a", build: "b", test: "c" } } };
  expect(await checksFor(files)).toMatchObject([
    { name: "lint", needs: [], trace: true },
    { name: "build", needs: [], trace: true },
    { name: "test", needs: ["build"], trace: true },
  ]);
  expect((await checksFor({ ...files, "go.mod": "" })).at(-1)).toMatchObject({ name: "go-test", needs: ["npm-build"] });
  expect((await parsePolicy(starterPolicy({ paths: [], texts: {} }).source)).auditMs).toBe(24 * 3_600_000);
});

test("nothing is traced in a container, or beside LeakSanitizer", async () => {
  const checks = [
    await checksFor({ "go.mod": "" }, true),
    await checksFor({ Makefile: "CFLAGS = -fsanitize=address" }),
  ];
  expect(checks.flat().map(({ trace }) => trace)).toEqual([undefined, undefined, undefined]);
});

test.each([
  [{}, ["test each"]],
  [{ test: "npm test --workspaces --if-present" }, ["test each"]],
  [{ test: "pnpm -r --parallel run test" }, ["test each"]],
  [{ test: "yarn workspaces foreach -Apt run test" }, ["test each"]],
  [{ test: "node --test e2e" }, ["root-test", "test each"]],
  [{ test: "node prepare.js && npm test -ws" }, ["test"]],
  [{ test: "npm test -ws", pretest: "node prepare.js" }, ["test"]],
  [{ test: "npm test -ws -- --run" }, ["test"]],
  [{ test: "pnpm -r --filter a test" }, ["test"]],
  [{ test: "npm run test:all", "test:all": "turbo run test" }, ["test"]],
])("a root script gives way to its members' only when it does no more: %j", async (scripts, expected) => {
  expect((await checksFor(workspace(scripts))).map(({ name, each }) => (each ? `${name} each` : name))).toEqual(
    expected,
  );
});

test("members that need each other are built in order, by one check", async () => {
  const built = (name, on) => member(name, { scripts: { build: "x", lint: "y" }, dependencies: on && { [on]: "*" } });
  const checks = await checksFor({ ...workspace({}), ...built("a", "b"), ...built("b", "c"), ...built("c") });
  expect(checks).toMatchObject([
    { name: "lint", needs: ["build"], each: ["p/*/package.json"] },
    { name: "build", run: "npm run build -w p/c -w p/b && npm run build --workspaces --if-present" },
  ]);
});

const pnpm = (yaml) => ({ ...workspace({}, undefined), "pnpm-lock.yaml": "", "pnpm-workspace.yaml": yaml });

test.each([
  [workspace({}, { packages: ["./p/*/", "."] }), ["p/*/package.json"]],
  [{ ...workspace({}), ...member(".template") }, ["p/*/package.json", "!p/.template/package.json"]],
  [
    pnpm("packages:\n  # all\n  - 'p/**' # deep\n\n  - \"!**/test/**\"\nonlyBuiltDependencies:\n  - x\n"),
    ["p/**/package.json", "!**/test/**/package.json"],
  ],
  [pnpm("packages: [p/*, 'q']"), ["p/*/package.json", "q/package.json"]],
  [workspace({ test: "npm test -ws" }, ["p/*", "../other"]), undefined],
  [
    {
      "Cargo.toml": '[package]\n[workspace]\nmembers = ["c/*"]\nexclude = ["c/old"]',
      "c/a/Cargo.toml": '[dependencies]\nm = { path = "../../macros" }',
      "c/old/Cargo.toml": "",
      "macros/Cargo.toml": "",
    },
    ["Cargo.toml", "c/*/Cargo.toml", "macros/Cargo.toml", "!c/old/Cargo.toml"],
  ],
  [{ "Cargo.toml": "[package]\n[workspace]" }, undefined],
  [
    {
      "go.work": "use (\n\t. // root\n\t./a\n)\nuse ./b",
      "go.mod": "",
      "a/go.mod": "",
      "b/go.mod": "",
      "c/go.mod": "",
    },
    ["**/go.mod", "!**/testdata/**/go.mod", "!c/go.mod"],
  ],
])("`each` matches the workspace's members: %j", async (files, each) => {
  expect((await checksFor(files)).at(-1).each).toEqual(each);
});
