import { expect, test } from "vitest";
import { isGraph } from "../needs.ts";
import { parsePolicy } from "../policy.ts";
import { stalenessOf } from "./stale-starters.ts";
import { starterPolicy } from "./starter.ts";

const policyFor = (files) => parsePolicy(starterPolicy({ paths: Object.keys(files), texts: files }).source);
const manifest = (more = {}) => JSON.stringify({ scripts: { test: "node --test" }, ...more });
const npm = { "package.json": manifest(), "package-lock.json": "" };

test.each([
  [npm, "npm ci", "npm run test"],
  [{ "package.json": manifest() }, "npm install", "npm run test"],
  [{ "package.json": manifest(), "pnpm-lock.yaml": "" }, "pnpm install --frozen-lockfile", "=false run test"],
  [{ "package.json": manifest(), "yarn.lock": "" }, "yarn install --frozen-lockfile", "yarn run test"],
  [{ "package.json": manifest({ packageManager: "yarn@4.1.0" }), "yarn.lock": "" }, "--immutable", "yarn run test"],
  [{ "package.json": "{}", "bun.lock": "", "a.test.ts": "" }, "bun install --frozen-lockfile", "bun test"],
  [
    { "uv.lock": 'name = "own"\nversion = "1"\nsource = { directory = "own" }', "test_a.py": "" },
    "-package own",
    "pytest",
  ],
  [{ "Cargo.toml": "", "Cargo.lock": "" }, "cargo fetch --locked", "cargo test"],
  [{ "go.mod": "" }, "go mod download", "go test"],
  [{ "uv.lock": "", "tests/test_a.py": "" }, "uv sync --locked && uv pip install pytest", "pytest"],
  [{ "pyproject.toml": "[project]\n[project.optional-dependencies]\ndev = []", "a_test.py": "" }, ".[dev]", "pytest"],
  [{ Makefile: "X := 1\nall check: a\n" }, "", "make check"],
  [{ "CMakeLists.txt": "if(TESTS)\n  ENABLE_TESTING()\nendif()", Makefile: "test:\n" }, "", "ctest"],
  [{ "CMakeLists.txt": "project(a)", Makefile: "test:\n" }, "", "make test"],
  [{ "CMakeLists.txt": "project(a)" }, "", "cmake --build"],
  [{ "package.json": "not json" }, "npm install", "diff --check"],
])("the starter for %j is a valid policy", async (files, install, check) => {
  const { toolchain, checks } = await policyFor(files);
  expect(toolchain?.run ?? "").toContain(install);
  expect(checks.at(-1)).toMatchObject({ run: expect.stringContaining(check), network: false });
});

test("a host that runs containers gets a starter with an image", async () => {
  const imageFor = async (texts) =>
    (await parsePolicy(starterPolicy({ paths: Object.keys(texts), texts }, { needsImage: true }).source)).image;
  expect([await imageFor(npm), await imageFor({})]).toEqual(["node:22", "buildpack-deps:stable"]);
  expect((await policyFor(npm)).image).toBeUndefined();
});

test.each([
  [{ "CMakeLists.txt": "enable_testing()" }, false],
  [{ "setup.py": "", "test_a.py": "" }, false],
  [{ ...npm, "uv.lock": "" }, false],
  [npm, true],
])("where each place has another path, a tool that records it gets a row: %j", async (texts, staysGraph) => {
  const { source } = starterPolicy({ paths: Object.keys(texts), texts }, { pathsDiffer: true });
  expect([isGraph(await parsePolicy(source)), isGraph(await policyFor(texts))]).toEqual([staysGraph, true]);
});

test("the install is skipped only when the cache is all that it leaves", async () => {
  const skips = async (files) => (await policyFor({ ...npm, ...files })).toolchain.skipOnCacheHit;
  expect(await skips({})).toBe(true);
  expect(await skips({ "package.json": manifest({ scripts: { postinstall: "generate" } }) })).toBe(false);
  expect(await skips({ "package.json": manifest({ dependencies: { own: "file:own" } }) })).toBe(false);
  expect(await skips({ "go.mod": "" })).toBe(false);
  const monorepo = { "package.json": manifest({ workspaces: ["packages/*"] }), "packages/a/package.json": "" };
  expect((await policyFor(monorepo)).caches[0].paths).toEqual(["node_modules", "packages/*/node_modules"]);
});

test.each([
  [{ lint: "biome lint --write .", "lint:check": "biome lint ." }, "lint:check"],
  [{ lint: "run-s lint:js", "lint:js": "eslint --fix .", "check:lint": "eslint ." }, "check:lint"],
  [{ lint: "pnpm fix", fix: "prettier -w .", "lint:check": "npm run lint", "lint-ci": "prettier -c ." }, "lint-ci"],
  [{ lint: "eslint --fix-dry-run .", "lint:check": "true" }, "lint"],
  [{ lint: "biome lint --write" }, "lint"],
])("a script that writes gives way to one that checks: %j", async (scripts, chosen) => {
  const { checks } = await policyFor({ "package.json": manifest({ scripts }) });
  expect(checks).toMatchObject([{ name: "lint", run: `npm run ${chosen}` }]);
});

test.each([
  [npm, true],
  [{ "package.json": manifest() }, false],
  [{ "package.json": manifest(), "pnpm-lock.yaml": "" }, false],
  [{ "package.json": manifest(), "yarn.lock": "" }, false],
  [{ "Cargo.toml": "" }, true],
  [{ "Cargo.toml": "", "build.rs": "" }, false],
  [{ "uv.lock": "", "test_a.py": "" }, true],
  [{ "requirements.txt": "", "test_a.py": "" }, false],
])("only an install that leaves nothing old takes a partial hit, and doctor agrees: %j", async (files, partial) => {
  const policy = await policyFor(files);
  expect(policy.caches).toMatchObject([
    { partial },
    { paths: expect.arrayContaining([expect.stringMatching(/^~\//)]) },
  ]);
  expect(stalenessOf(policy, { paths: Object.keys(files), texts: files })).toEqual([]);
});

test("a skipped install is stale once package.json gets a hook, and so is a cache of cargo's programs", async () => {
  const texts = { ...npm, "package.json": manifest({ scripts: { postinstall: "patch-package" } }) };
  const edits = (policy) => stalenessOf(policy, { paths: Object.keys(texts), texts }).map(({ edit }) => edit);
  expect(edits(await policyFor(npm))).toEqual([expect.stringContaining("skip_on_cache_hit")]);
  const cargo = { ...(await policyFor({ "Cargo.toml": "" })), caches: [{ paths: ["target"] }] };
  expect(edits(cargo)).toEqual([expect.stringContaining("target/debug/deps")]);
});

test("husky's installer is left on, so that a set-up brings its hooks", () => {
  const texts = { "package.json": JSON.stringify({ scripts: { prepare: "husky", test: "node test.js" } }) };
  const { recipes } = starterPolicy({ paths: ["package.json", "package-lock.json"], texts });
  expect(recipes).toMatchObject([{ install: expect.stringMatching(/^npm ci /), skippable: false }]);
});

test("downloads are not cached beside a tracked archive, and a changelog gets advice", async () => {
  const archive = { ...npm, "package.json": manifest({ dependencies: { own: "file:own.tgz" } }) };
  expect((await policyFor(archive)).caches).toMatchObject([{ paths: ["node_modules"] }]);
  const sourceFor = (texts) => starterPolicy({ paths: Object.keys(texts), texts }).source;
  expect(sourceFor({ "CHANGELOG.md": "" })).toContain(".gitattributes: /CHANGELOG.md merge=union");
  expect(sourceFor({ "CHANGELOG.md": "", ".gitattributes": "*.md merge=union" })).not.toContain("union");
});

test("no cache hides a change to a member's local package, or to a tracked archive", async () => {
  const cached = async (files) => (await policyFor(files)).caches.flatMap(({ paths }) => paths);
  const yarn = { "package.json": manifest({ workspaces: ["packages/*"], main: "./index.js" }), "yarn.lock": "" };
  expect(await cached(yarn)).toContain("node_modules");
  const member = manifest({ dependencies: { lib: "file:../../vendor/lib" } });
  expect(await cached({ ...yarn, "packages/a/package.json": member })).not.toContain("node_modules");
  const { caches } = await policyFor({ "requirements.txt": "", "test_a.py": "", "vendor/lib-1.0.tar.gz": "" });
  expect(caches).toMatchObject(Array(2).fill({ key: expect.arrayContaining(["**/*.gz"]), partial: false }));
});
