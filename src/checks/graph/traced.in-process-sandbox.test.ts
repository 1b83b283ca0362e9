import { rmSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { check, createTrials } from "../../../test/trials.ts";
import { parsePolicy } from "../policy/policy.ts";
import { planGraph } from "./plan.ts";
import { predict } from "./prediction.ts";
import { record } from "./record.ts";

const TRACED = { needs: [], trace: true };
const checks = (runs) =>
  Object.entries(runs)
    .map(([name, run]) => check(name, run, TRACED))
    .join("");

describe.each([
  ["with overlays", ""],
  ["with copies", "[sandbox]\noverlay = false\n"],
])("%s", (_, settings) => {
  test("a pass stands until something that the check read differs", async () => {
    const files = { "a/x.txt": "1\n", "b/y.txt": "1\n", "c/z.txt": "1\n" };
    const { reusing, candidate } = await createTrials(files, settings);
    const source = checks({ file: "cd a && cat x.txt", listing: "ls b", absent: "test ! -e c/sub/flag" });
    const ran = async (...args) => (await reusing(source, candidate(...args))).ran;
    await reusing(source);
    expect(await ran({ "README.md": "x", "b/y.txt": "2\n", "a/new": "" })).toEqual({});
    expect(await ran({ "a/x.txt": "2\n" })).toEqual({ file: "a/x.txt changed" });
    expect(await ran({ "b/new": "" })).toEqual({ listing: "the names in b changed" });
    expect(await ran({ "c/sub/flag": "" })).toEqual({ absent: "c/sub/flag was added" });
    expect(await ran({ "a/x.txt": null, "a/other": "" })).toEqual({ file: "a/x.txt was deleted" });
  });

  test("a changed lock file reruns only the checks that read an installed file that changed", async () => {
    const { reusing, candidate, saveCachesOf, base } = await createTrials({ lock: "a 1\nb 1\n" }, settings);
    const install = "rm -rf deps; mkdir deps; while read name version; do echo $version > deps/$name; done < lock";
    const source = `[toolchain]\nrun = '${install}'\n${checks({ a: "cat deps/a", b: "cat deps/b", c: "test ! -e deps/c" })}
      [[checkout.cache]]\nkey = "lock"\npaths = "deps"`;
    const ran = async (changes) => (await reusing(source, candidate(changes))).ran;
    await reusing(source);
    await saveCachesOf(base);
    expect(await ran({ "README.md": "x" })).toEqual({});
    const toolchain = expect.any(String);
    expect(await ran({ lock: "a 1\nb 2\n" })).toEqual({ toolchain, b: "deps/b changed" });
    expect(await ran({ lock: "a 1\nb 2\n", "README.md": "x" })).toEqual({});
    expect(await ran({ lock: "b 1\n" })).toEqual({ toolchain, a: "deps/a changed" });
    expect(await ran({ lock: "a 1\nb 1\nc 1\n" })).toEqual({ toolchain, c: "deps/c changed" });
  });

  test("a check stands when the one that it needs ran again and made the same", async () => {
    const { reusing, candidate } = await createTrials({ "a.txt": "1\n", "b.txt": "1\n" }, settings);
    const source =
      check("build", "mkdir out; cp a.txt b.txt out", TRACED) +
      check("test", "cat out/a.txt", { ...TRACED, needs: ["build"] });
    const ran = async (changes) => (await reusing(source, candidate(changes))).ran;
    await reusing(source);
    expect(await ran({ "b.txt": "2\n" })).toEqual({ build: "b.txt changed" });
    expect(await ran({ "a.txt": "2\n" })).toEqual({ build: "a.txt changed", test: "out/a.txt changed" });
  });
});

test("a link counts with what it leads to, also one that the toolchain step made", async () => {
  const { reusing, candidate, world } = await createTrials({ "one/f": "1\n", "two/f": "1\n" });
  const source = `[toolchain]\nrun = "mkdir deps; ln -s ../one deps/local"\n${checks({ made: "cat deps/local/f", own: "cat link/f" })}`;
  const linked = (to, changes = {}) =>
    candidate(changes, (folder) => {
      rmSync(`${folder}/link`, { force: true });
      symlinkSync(to, `${folder}/link`);
      world.git(folder, "add", "-A");
    });
  const ran = async (...args) => Object.keys((await reusing(source, linked(...args))).ran).slice(1);
  await reusing(source, linked("two"));
  expect(await ran("two", { "one/f": "2\n" })).toEqual(["made"]);
  expect(await ran("two", { "two/f": "2\n" })).toEqual(["own"]);
  expect(await ran("one")).toEqual(["own"]);
});

test("a check that reads git depends on the whole tree, and says so", async () => {
  const { reusing, candidate } = await createTrials();
  const source = checks({ log: "git log -1", root: "test -e .git" });
  await reusing(source);
  expect((await reusing(source, candidate({ "README.md": "x" }))).ran).toEqual({
    log: "it depends on the whole tree, because it reads git's metadata",
  });
});

test("where nothing can be traced, a check depends on the whole tree, and the answer says so", async () => {
  const { reusing, candidate } = await createTrials({}, '[runs]\nexecutor = "open"\n');
  await reusing(checks({ test: "true" }));
  const { ran, warnings } = await reusing(checks({ test: "true" }), candidate({ "README.md": "x" }));
  expect([Object.keys(ran), warnings]).toEqual([["test"], [expect.stringContaining("open executor cannot trace")]]);
});

test("a failure ends the pass of the same files, and no other", async () => {
  const { reusing, candidate } = await createTrials({ "a.txt": "ok\n" });
  const source = checks({ test: "grep ok a.txt" });
  await reusing(source);
  const bad = candidate({ "a.txt": "no\n" });
  expect((await reusing(source, bad)).outcome.kind).toBe("failed");
  expect((await reusing(source, bad)).ran).toEqual({ test: "it failed the last time" });
  expect(await reusing(source, candidate({ "README.md": "x" }))).toMatchObject({ ran: {}, flaky: [] });
});

const BUILD_CACHE = '[[checkout.cache]]\nkey = "lock"\npaths = "build"\n';

test("a kept output does not look older to make than a cache that was saved since", async () => {
  const Makefile = "build/app: gen/x.h\n\tmkdir -p build; cp gen/x.h build/app\n";
  const { reusing, candidate, saveCachesOf } = await createTrials({ schema: "good\n", lock: "1\n", Makefile });
  const source =
    check("gen", "mkdir gen; cat schema > gen/x.h", TRACED) +
    check("test", "make -s && grep good build/app", { ...TRACED, needs: ["gen"] }) +
    BUILD_CACHE;
  await reusing(source, candidate({ schema: "bad\n" }));
  const other = candidate({ lock: "2\n" });
  await reusing(source, other);
  await saveCachesOf(other);
  expect((await reusing(source, candidate({ lock: "2\n", schema: "bad\n" }))).outcome.kind).toBe("failed");
});

test("a fresh failure ends the pass that it contradicts, though it read more", async () => {
  const Makefile = "build/app:\n\tmkdir -p build; git rev-parse HEAD > build/rev; cp src build/app\n";
  const { reusing, candidate, saveCachesOf, base } = await createTrials({ src: "good\n", lock: "1\n", Makefile });
  const source = check("test", "cat src; make -s && grep good build/app", TRACED) + BUILD_CACHE;
  await reusing(source);
  await saveCachesOf(base);
  const bad = candidate({ src: "bad\n" });
  expect((await reusing(source, bad)).outcome.kind).toBe("passed");
  expect((await reusing(source, bad, { fresh: true })).outcome.kind).toBe("failed");
  expect((await reusing(source, candidate({ src: "bad\n", "README.md": "x" }))).outcome.kind).toBe("failed");
});

test("a cache path that is refused after the checks is refused the next time too", async () => {
  const { reusing } = await createTrials({ lock: "1\n" });
  const source = check("test", "ln -s /tmp build", TRACED) + BUILD_CACHE;
  for (const _ of [1, 2]) expect((await reusing(source)).outcome.error?.code).toBe("cache_path_refused");
});

test("a check that runs out of time only under the tracer passes", async () => {
  const { reusing, candidate } = await createTrials();
  const source = check("test", "grep -q 'Seccomp:.0' /proc/self/status || sleep 600", { ...TRACED, timeout: "3s" });
  const { outcome, runs } = await reusing(source);
  expect([outcome.kind, runs.map(({ verdict }) => verdict)]).toEqual(["passed", ["lost", "passed"]]);
  expect((await reusing(source, candidate({ "README.md": "x" }))).ran.test).toContain("out of time under the tracer");
});

test("a test runner's own time limit is not held against a traced check either", async () => {
  const { reusing } = await createTrials();
  const saying = (text) => `grep -q 'Seccomp:.0' /proc/self/status || { echo '${text}'; false; }`;
  const { runs } = await reusing(
    checks({
      vitest: saying("Error: Test timed out in 5000ms."),
      jest: saying("thrown: Exceeded timeout of 5000 ms for a test."),
      hangs: "echo 'Error: Timeout of 2000ms exceeded.'; false",
      wrong: saying("ok 1 - has a timeout option"),
    }),
  );
  expect(runs.map(({ step, verdict }) => `${step} ${verdict}`)).toEqual([
    ...["vitest lost", "vitest passed", "jest lost", "jest passed"],
    ...["hangs lost", "hangs failed", "wrong failed"],
  ]);
});

test("of 1,000 checks, only the one whose file changed runs", async () => {
  const names = Array.from({ length: 1000 }, (_, index) => `p/${index}`);
  const { reusing, candidate, requestFor } = await createTrials(Object.fromEntries(names.map((name) => [name, ""])));
  const source = check("test", 'cat "$SLIPWAY_EACH"', { ...TRACED, each: "p/*" });
  await reusing(source, undefined, { only: ["test:p/0"] });
  // The others get that pass with their own file, since 1,000 sandboxes would take minutes.
  const plan = await planGraph(await requestFor(source), { maxAgeMs: 0, caches: true });
  const [pass] = plan.checks.flatMap(({ history }) => history);
  for (const member of plan.checks.filter(({ history }) => history.length === 0)) {
    const reads = pass.basis.reads.map(([path, ...rest]) => [path === "p/0" ? member.each : path, ...rest]);
    await record(plan, member, { ...pass, basis: { ...pass.basis, reads } });
  }
  const idle = await reusing(source, candidate({ "README.md": "x" }));
  expect([idle.outcome.kind, idle.ran, new Set(idle.runs.map(({ step }) => step)).size]).toEqual(["passed", {}, 1000]);
  const one = await reusing(source, candidate({ "p/777": "x" }));
  expect([one.outcome.kind, one.ran, one.runs.length]).toEqual(["passed", { "test:p/777": "p/777 changed" }, 1000]);
});

test("the latest reads predict which checks a change touches", async () => {
  const files = { lock: "", "p/a/x": "", "p/b/x": "", "shared.txt": "" };
  const { reusing, binding, world, rig } = await createTrials(files);
  const source = `[toolchain]\nrun = "cat lock"\n${check("test", 'cat shared.txt "$SLIPWAY_EACH"/*', { ...TRACED, each: "p/*" })}`;
  await reusing(source);
  const tree = world.git(rig.path, "rev-parse", "HEAD^{tree}");
  const { checks: all, touchedBy } = await predict(await binding(), "main", await parsePolicy(source), tree);
  const changes = ["README.md", "p/a/x", "p/b/new/file", "shared.txt", "lock"];
  expect(changes.map((path) => touchedBy([path]))).toEqual([[], ["test:p/a"], ["test:p/b"], all, all]);
});
