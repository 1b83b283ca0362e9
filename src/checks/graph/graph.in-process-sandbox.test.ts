import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check, createTrials } from "../../../test/trials.ts";
import { Slots } from "../../gate/queue/slots.ts";

const ALONE = { needs: [] };
const toolchain = (run) => `[toolchain]\nrun = ${JSON.stringify(run)}\n`;
const verdicts = ({ runs }) => runs.map(({ step, verdict }) => `${step} ${verdict}`);

const EXECUTORS = {
  "with overlays": "",
  "with copies": "[sandbox]\noverlay = false\n",
  unconfined: '[runs]\nexecutor = "open"\n',
};

describe.each(Object.entries(EXECUTORS))("%s", (_, settings) => {
  test("a check sees the toolchain's files and those of what it needs, and no others", async () => {
    const { reusing } = await createTrials({ "old/tracked.txt": "t\n" }, settings);
    const list = 'echo "$(find . "$HOME" "$TMPDIR" -name "*.made" | sed "s,.*/,," | sort | xargs)" | grep -x';
    const source = [
      toolchain('mkdir -p deps/sub gone; touch deps/sub/tool.made gone/gone.made "$HOME/home.made" "$TMPDIR/tmp.made"'),
      check("a", `rm -r gone deps; mkdir deps; touch deps/a.made "$HOME/a-home.made"; ln -s deps link`, ALONE),
      check("b", `touch b.made; ${list} "b.made gone.made home.made tmp.made tool.made"`, ALONE),
      check("after-a", `test -f link/a.made && ${list} "a-home.made a.made home.made tmp.made"`, { needs: ["a"] }),
      check("last", `${list} "a-home.made a.made b.made home.made tmp.made"`),
    ].join("");
    const result = await reusing(source);
    expect(result.outcome, result.output).toEqual({ kind: "passed" });
    expect(verdicts(result)).toEqual(["toolchain", "a", "b", "after-a", "last"].map((name) => `${name} passed`));
  });

  test("a check gets the output of one that was reused, and never a stale one", async () => {
    const { reusing, candidate, host } = await createTrials({ "src/a.txt": "1\n", "expected.txt": "1\n" }, settings);
    const source =
      check("build", "mkdir out; cp src/a.txt out; touch expected.txt", { ...ALONE, inputs: ["src"] }) +
      check("test", "cmp out/a.txt expected.txt", { needs: ["build"] });
    await reusing(source);
    expect(verdicts(await reusing(source, candidate({ "README.md": "x" })))).toEqual(["build reused", "test passed"]);
    expect(verdicts(await reusing(source, candidate({ "src/a.txt": "2\n" })))).toEqual(["build passed", "test failed"]);
    // The kept output has its own copy of the file that `build` touched.
    expect((await reusing(source, candidate({ "expected.txt": "3\n" }))).outcome.kind).toBe("failed");
    for (const rig of readdirSync(host.paths.caches)) rmSync(join(host.paths.caches, rig), { recursive: true });
    expect(verdicts(await reusing(source, candidate({ "README.md": "y" })))).toEqual(["build passed", "test passed"]);
  });

  test("caches are saved from the toolchain step, and from the checks that ran", async () => {
    const { reusing, candidate, saveCachesOf, base } = await createTrials({ lock: "1\n" }, settings);
    const cache = (path) => `[[checkout.cache]]\nkey = "lock"\npaths = "${path}"\n`;
    const source = [
      toolchain("ls deps built; mkdir -p deps; touch deps/package"),
      check("a", "mkdir -p built; touch built/a deps/litter", ALONE),
      check("b", "mkdir -p built; touch built/b", ALONE),
      cache("deps") + cache("built"),
    ].join("");
    await reusing(source);
    await saveCachesOf(base);
    const { output, caches } = await reusing(source, candidate({ "README.md": "x" }));
    expect([output, caches.map(({ hit }) => hit)]).toEqual(["built:\na\nb\n\ndeps:\npackage\n", ["exact", "exact"]]);
  });
});

test("under sandbox-runtime, as on macOS, a check gets the files that it needs at another path", async () => {
  const { reusing } = await createTrials({}, "[sandbox]\nruntime = true\n");
  const source =
    toolchain('touch "$HOME/tool"') +
    check("build", "pwd > built", ALONE) +
    check("test", 'test -e "$HOME/tool" && test -s built && test "$(cat built)" != "$PWD"', { needs: ["build"] });
  expect(verdicts(await reusing(source))).toEqual(["toolchain passed", "build passed", "test passed"]);
});

test("a reused output is not laid over another cache than the one that it was built on", async () => {
  const { reusing, candidate, saveCachesOf, base, host } = await createTrials({ "src/a": "1\n", lock: "" });
  const source = [
    check("build", "mkdir -p out; cmp -s src/a out/a || cp src/a out", { ...ALONE, inputs: ["src"] }),
    check("test", "cmp src/a out/a", { needs: ["build"] }),
    '[[checkout.cache]]\nkey = "lock"\npaths = "out"\n',
  ].join("");
  await reusing(source);
  await saveCachesOf(base);
  await reusing(source, candidate({ "src/b": "" }));
  const [rig] = readdirSync(host.paths.caches).map((name) => join(host.paths.caches, name));
  rmSync(join(rig, readdirSync(rig)[0], "saved"), { recursive: true });
  const result = await reusing(source, candidate({ "src/b": "", "README.md": "x" }));
  expect(verdicts(result)).toEqual(["build passed", "test passed"]);
});

test("`each` gives a check for each match, and every failure is named", async () => {
  const files = { "p/a/ok": "", "p/b c/no": "", "p/$(d)/no": "", "p/skipped/no": "" };
  const { reusing } = await createTrials(files);
  const source =
    check("test", 'test -e "$SLIPWAY_EACH/ok"', { ...ALONE, each: ["p/*", "!p/skipped"] }) +
    check("after", "true", { needs: ["test"] }) +
    check("none", "true", { ...ALONE, each: "q/*" });
  const result = await reusing(source);
  expect(verdicts(result)).toEqual(["test:p/$(d) failed", "test:p/a passed", "test:p/b c failed", "none failed"]);
  expect(result.outcome.failures.map((failure) => failure.check)).toEqual(["test:p/$(d)", "test:p/b c", "none"]);
  expect(result.outcome.failures[2].summary).toContain("matches no folder or file");
  expect(verdicts(await reusing(source, undefined, { only: ["test:p/a", "test:p/gone"] }))).toEqual([
    "test:p/a reused",
  ]);
});

test("checks that do not need each other run at once, in as many slots as are free", async () => {
  const { reusing, world } = await createTrials({}, '[runs]\nexecutor = "open"\n');
  const slots = Object.assign(new Slots(), { max: 2 });
  const meet = (name) =>
    `touch ${world.root}/${name}; for f in a b c; do until test -e ${world.root}/$f; do sleep 0.05; done; done`;
  const source = ["a", "b", "c"].map((name) => check(name, meet(name), ALONE)).join("") + check("d", "true", ALONE);
  expect((await reusing(source, undefined, { inSlot: slots.lentTo(1) })).outcome.kind).toBe("passed");
  await slots.drained();
  expect(slots.isIdle).toBe(true);
});

test("a check that rewrites a tracked file fails, unless it does so on the target too", async () => {
  const { reusing, candidate } = await createTrials({ "a.txt": "fine\n" });
  const source = check("fix", "sed -i s/bad/fine/ a.txt", ALONE) + check("test", "grep fine a.txt", { needs: ["fix"] });
  expect((await reusing(source, candidate({ "a.txt": "bad\n" }))).outcome).toMatchObject({
    check: "fix",
    rewrote: true,
  });

  const always = check("fix", "sed -i 's/bad/fine/; $a# seen' a.txt", ALONE) + check("test", "grep fine a.txt");
  const good = await reusing(always, candidate({ "README.md": "x" }));
  expect([good.outcome.kind, good.warnings.join()]).toEqual(["passed", expect.stringContaining("as it does on main")]);
  expect((await reusing(always, candidate({ "a.txt": "bad\n" }))).outcome).toMatchObject({
    check: "fix",
    rewrote: true,
  });
});

test("each try starts on a clean layer", async () => {
  const { reusing } = await createTrials();
  const result = await reusing(check("test", "test -e tried || { touch tried; false; }", { ...ALONE, retries: 1 }));
  expect(verdicts(result)).toEqual(["test failed", "test failed"]);
});

test("a toolchain step that fails ends the passes that `inputs` would keep for another tree", async () => {
  const { reusing, candidate, saveCachesOf, base } = await createTrials({ "src/a": "", lock: "", seed: "" });
  const source = [
    toolchain("test -e deps || { ls | grep seed && mkdir deps && touch deps/a; }"),
    check("test", "true", { ...ALONE, inputs: ["src"] }),
    '[[checkout.cache]]\nkey = "lock"\npaths = "deps"\n',
  ].join("");
  await reusing(source);
  await saveCachesOf(base);
  expect(verdicts(await reusing(source, candidate({ seed: null })))).toEqual(["test reused"]);
  expect(verdicts(await reusing(source, candidate({ seed: null }), { fresh: true }))).toEqual(["toolchain failed"]);
  expect(verdicts(await reusing(source, candidate({ seed: null, "README.md": "x" })))).toEqual(["toolchain failed"]);
});
