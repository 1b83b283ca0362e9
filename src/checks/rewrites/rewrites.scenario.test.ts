import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createTrials } from "../../../test/trials.ts";
import { policy } from "../../../test/world.ts";

const check = (name, run, more = "") => `[[check]]\nname = "${name}"\nrun = ${JSON.stringify(run)}\n${more}\n`;
const verdicts = ({ runs }) => runs.map(({ step, verdict }) => `${step} ${verdict}`);
const rewrote = (name, text) => ({
  kind: "failed",
  check: name,
  rewrote: true,
  summary: expect.stringContaining(text),
});
const FIX = "sed -i s/ugly/neat/ *.txt";

describe.each([
  ["an overlay", ""],
  ["the copy path", "[sandbox]\noverlay = false"],
  ["no sandbox", '[runs]\nexecutor = "open"'],
])("with %s", (_, settings) => {
  test("every kind of change to a tracked file fails its step, and nothing else does", async () => {
    const files = { "a.txt": "one\n", "src/b": "b\n", "src/deep/c": "c\n", "twin/b": "other\n", "it's é": "" };
    const { world, trial, candidate } = await createTrials(
      { ...files, ".gitattributes": "*.bat eol=crlf\n" },
      settings,
    );
    const commit = candidate({ own: "", "run.bat": "x\n" }, (folder) => {
      symlinkSync("a.txt", join(folder, "link"));
      writeFileSync(Buffer.from(`${folder}/odd-\xff`, "latin1"), "");
      world.git(folder, "add", "-A");
    });
    const outcomeOf = async (run) => (await trial(policy(`test -e own || exit 0; ${run}`), commit)).outcome;
    for (const [run, text] of [
      ["cp -p a.txt $TMPDIR; echo two > a.txt; touch -r $TMPDIR/a.txt a.txt", "-one\n+two"],
      ["chmod +x a.txt", "new mode 100755"],
      ["rm it*", "(it's é)"],
      ["rm a.txt; ln -s /etc/passwd a.txt", "+/etc/passwd"],
      ["rm a.txt; mkfifo a.txt", "deleted file"],
      ["rm -r src; mkdir src; echo b > src/b", "(src/deep/c)"],
      ["mv src moved; ln -s moved src", "2 tracked files (src/b, src/deep/c)"],
      ["mv src moved; mv twin src; mv moved twin", "3 tracked files"],
      ["echo '* text' > src/.gitattributes; printf 'b\\r\\n' > src/b", "(src/b)"],
    ]) {
      expect(await outcomeOf(run), run).toMatchObject(rewrote("test", text));
    }
    const harmless = "touch *; sed -i s/none// a.txt run.bat; cp -r src s; rm -r src; mv s src; touch twin/new";
    expect(await outcomeOf(harmless)).toEqual({ kind: "passed" });
  });

  test("a change counts against the step that made it, and no retry passes on it", async () => {
    const { trial, candidate } = await createTrials({ "a.txt": "neat\n" }, settings);
    const commit = candidate({ "a.txt": "ugly\n" });
    const putBack = await trial(check("fix", FIX) + check("back", "echo ugly > a.txt"), commit);
    expect([putBack.outcome, verdicts(putBack)]).toMatchObject([rewrote("fix", "-ugly\n+neat"), ["fix failed"]]);
    expect((await trial(`[toolchain]\nrun = "${FIX}"\n${policy()}`, commit)).outcome).toMatchObject(
      rewrote("toolchain", "a.txt"),
    );
    const mends = `! grep ugly a.txt || { ${FIX}; exit 3; }`;
    const retried = await trial(policy(mends, "retries = 2"), commit);
    expect([retried.outcome, verdicts(retried)]).toMatchObject([rewrote("test", "status 3"), ["test failed"]]);
    const declared = await trial(policy(mends, 'retries = 1\nwrites = "a.txt"'), commit);
    expect(verdicts(declared)).toEqual(["test failed", "test failed"]);
  });

  test("a file that is rewritten on the target too only warns, unless the work passes only once mended", async () => {
    const { trial, candidate, base } = await createTrials({ "a.txt": "ugly\n", "b.txt": "" }, settings);
    const source = check("fix", FIX) + check("test", "! grep 'ugly code' a.txt");
    const warned = {
      outcome: { kind: "passed" },
      warnings: [expect.stringMatching(/"fix" changes .*a\.txt.*`writes`/)],
    };
    expect(await trial(source, base)).toMatchObject(warned);
    expect(await trial(source, candidate({ other: "" }))).toMatchObject(warned);
    expect(await trial(source, candidate({ "a.txt": "ugly\nmore\n" }))).toMatchObject(warned);
    expect((await trial(source, candidate({ "b.txt": "ugly\n" }))).outcome).toMatchObject(rewrote("fix", "(b.txt)"));
    const hidden = candidate({ "a.txt": "ugly\nugly code\n" });
    expect((await trial(source, hidden)).outcome).toMatchObject(rewrote("fix", 'as committed, "test" fails'));
    const strict = check("fix", FIX) + check("test", "test ! -e new-test || ! grep ugly a.txt");
    expect((await trial(strict, candidate({ "new-test": "" }))).outcome).toMatchObject(rewrote("fix", "a.txt"));
    // The target itself needs the rewrite, as where tests run on a tracked build.
    expect(await trial(check("fix", FIX) + check("test", "! grep ugly a.txt"), hidden)).toMatchObject(warned);
  });
});

test("`writes` takes globs, exceptions and names that look like globs, for its own step only", async () => {
  const files = { "gen/a": "", "gen/keep": "", "app/(shop)/[id].ts": "", "app/shop/i.ts": "" };
  const { trial, candidate } = await createTrials(files);
  const commit = candidate({ own: "" });
  const writing = (path) => `test ! -e own || echo more >> '${path}'`;
  const writes = 'writes = ["gen/*", "!gen/keep", "app/(shop)/[id].ts"]';
  const source = (first, second = "true") => check("gen", writing(first), writes) + check("next", second);
  for (const path of ["gen/a", "app/(shop)/[id].ts"]) {
    const { outcome, warnings } = await trial(source(path, `grep more '${path}'`), commit);
    expect([outcome, warnings]).toEqual([{ kind: "passed" }, undefined]);
  }
  for (const path of ["gen/keep", "app/shop/i.ts"]) {
    expect((await trial(source(path), commit)).outcome).toMatchObject(rewrote("gen", path));
  }
  expect((await trial(source("gen/a", writing("gen/a")), commit)).outcome).toMatchObject(
    rewrote("next", " more\n+more"),
  );
});

test("the target is asked about a step even when an earlier one fails there", async () => {
  const { trial, candidate } = await createTrials({ "a.txt": "ugly\n" });
  const { outcome, warnings } = await trial(check("red", "test -e cure") + check("fix", FIX), candidate({ cure: "" }));
  expect([outcome.kind, warnings.length]).toEqual(["passed", 1]);
});

test("the card has the start of a long diff, and the log all of it", async () => {
  const { trial, candidate } = await createTrials({ "a.txt": "" });
  const { outcome, output } = await trial(policy(FIX), candidate({ "a.txt": `${"ugly\n".repeat(2000)}ugly end\n` }));
  expect(Buffer.byteLength(outcome.summary)).toBeLessThanOrEqual(1500);
  expect([outcome.summary.includes("-ugly"), output.endsWith("+neat end\n")]).toEqual([true, true]);
});
