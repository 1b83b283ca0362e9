import { mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { appSource, sampleApp } from "../../../test/apps.ts";
import { createWorld } from "../../../test/world.ts";
import { policyOf } from "../../checks/policy/policy-of.ts";
import { runOrReuse } from "../../checks/verdicts/reuse.ts";
import { bundleOf, screenshotsOf } from "../artifacts.ts";
import { pruneEvidence } from "../evidence-prune.ts";
import { bindProject, findProject, projectFolder } from "../find.ts";
import { rebuildBundle } from "./alone.ts";

async function project() {
  const world = createWorld();
  await world.ok(world.root, "project", "create", "Book", "--slug", "book");
  const host = world.host();
  const found = findProject(host, "book");
  const { path } = await world.ok(world.root, "--rig", "book", "start", "work");
  const start = world.git(path, "rev-parse", "HEAD");
  /** Runs a command on these changes alone, made on top of `from`. */
  async function attempt(command, files, { from = start, message = undefined } = {}) {
    world.git(path, "reset", "-q", "--hard", from);
    const head = world.commit(path, files, message);
    const { exit, data, error } = await world.json(path, command);
    return { exit, head, tree: world.git(path, "rev-parse", "HEAD^{tree}"), error, ...data };
  }
  return { world, host, found, path, attempt, binding: await bindProject(host, found) };
}

const fails = (check, text) => ({ exit: 1, failure: { check, summary: expect.stringContaining(text) } });

test("an empty project blames a broken first app, and takes a README with no bundle", async () => {
  const { host, found, attempt, binding } = await project();
  expect(await attempt("land", { "src/worker.ts": "export default {};\n" })).toMatchObject(
    fails("build", "no package.json"),
  );
  expect(await attempt("land", sampleApp({ "src/app.ts": "export const = 1;\n" }))).toMatchObject(
    fails("build", "src/app.ts"),
  );
  expect(await attempt("check", sampleApp({ "test/app.test.ts": null }))).toMatchObject(fails("unit", "no test"));
  const skipped = 'import { test } from "node:test";\n\ntest.skip("later", () => {});\n';
  expect(await attempt("check", sampleApp({ "test/app.test.ts": skipped }))).toMatchObject(fails("unit", "no test"));
  const renamed = '[[check]]\nname = "Unit"\nrun = "true"\n';
  expect(await attempt("check", { "slipway.toml": renamed })).toMatchObject(fails("policy", "built-in"));
  expect(await attempt("check", { "slipway.toml": '[toolchain]\nrun = "true"\n' })).toMatchObject(
    fails("policy", "built in"),
  );
  const own = '[[check]]\nname = "mine"\nrun = "false"\n';
  expect(await attempt("check", { "slipway.toml": own })).toMatchObject(fails("mine", "status 1"));

  const readme = await attempt("land", { "README.md": "Book\n" });
  expect(readme).toMatchObject({ exit: 0, state: "landed" });
  expect(bundleOf(host, found, readme.tree)).toBeUndefined();
  await expect(rebuildBundle(binding, readme.head, new AbortController().signal)).rejects.toThrow("no app to build");
  const { policy: builtIn } = await policyOf(binding, readme.head);
  await expect(runOrReuse({ binding, policy: builtIn })).rejects.toMatchObject({ code: "no_built_ins" });
}, 120_000);

test("an app lands with its bundle and screenshots, and keeps its routes", async () => {
  const { world, host, found, path, attempt, binding } = await project();
  const files = sampleApp({
    "src/app.ts": appSource({ routes: 'app.get("/api/old", (c) => c.json({}));' }),
    "slipway.toml": '[landing]\nstyle = "squash"\n',
  });
  const first = await attempt("land", files);
  expect(first).toMatchObject({ exit: 0, state: "landed" });
  const message = (commit) => world.git(path, "log", "-1", "--format=%(trailers)", commit);
  expect(message(first.commit)).toContain("Passed: build, typecheck, unit, contract, browser");
  const bundle = bundleOf(host, found, first.tree);
  expect(readFileSync(join(bundle.folder, "public/style.css"), "utf8")).toBe(files["public/style.css"]);
  expect(screenshotsOf(host, found, first.tree).length).toBeGreaterThan(0);

  // Only old evidence of a tree that never landed is pruned.
  const evidence = join(projectFolder(host, found), "evidence");
  for (const tree of ["old", "recent"]) mkdirSync(join(evidence, tree));
  for (const tree of ["old", first.tree]) utimesSync(join(evidence, tree), 0, 0);
  await pruneEvidence(host);
  expect(readdirSync(evidence).sort()).toEqual([first.tree, "recent"]);

  // With nothing kept, the bundle and the base's table are both made again.
  rmSync(evidence, { recursive: true });
  expect(await rebuildBundle(binding, first.commit, new AbortController().signal)).toEqual(bundle);
  const from = first.commit;
  const removal = { "src/app.ts": appSource() };
  expect(await attempt("check", removal, { from })).toMatchObject(fails("contract", "Removes-Route: GET /api/old"));
  expect(await attempt("check", { "scripts/contract.ts": "" }, { from })).toMatchObject(fails("contract", "gap"));
  expect(await attempt("check", { "package.json": null }, { from })).toMatchObject(fails("build", "deletes"));

  const declared = await attempt("land", removal, { from, message: "Drop it\n\nRemoves-Route: GET /api/old" });
  expect(declared).toMatchObject({ exit: 0, state: "landed" });
  expect(message(declared.commit)).toContain("Removes-Route: GET /api/old");
  const prose = await attempt("land", { "README.md": "Book\n" }, { from: declared.commit });
  expect(message(prose.commit)).toContain("Passed: build, typecheck, unit, contract\n");
  expect(bundleOf(host, found, prose.tree)).toBeDefined();
}, 180_000);

test("a built-in step is held to its rewrites, and asking the target about one keeps the candidate's bundle", async () => {
  const { host, found, attempt } = await project();
  const manifest = JSON.parse(sampleApp()["package.json"]);
  // It writes only once the app has landed, which leaves a target that it rewrites.
  manifest.scripts.typecheck = "! git cat-file -e $SLIPWAY_BASE:stamp || echo checked | tee stamp*";
  const { commit: from } = await attempt("land", sampleApp({ "package.json": JSON.stringify(manifest), stamp: "" }));
  const next = await attempt("land", { "public/new.txt": "new" }, { from });
  expect(next).toMatchObject({ state: "landed", warnings: [expect.stringContaining("(stamp)")] });
  expect(readdirSync(join(bundleOf(host, found, next.tree).folder, "public"))).toContain("new.txt");
  expect(await attempt("land", { stamp2: "" }, { from: next.commit })).toMatchObject(fails("typecheck", "(stamp2)"));
}, 180_000);
