import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTrials } from "../../test/trials.ts";
import { policy } from "../../test/world.ts";

const check = (name, run, more = "") => `[[check]]\nname = "${name}"\nrun = ${JSON.stringify(run)}\n${more}\n`;
const verdicts = ({ runs }) => runs.map(({ step, verdict }) => `${step} ${verdict}`);

test("steps run in order, share their place, and stop at the first failure", async () => {
  const { trial, base } = await createTrials();
  const source = [
    '[toolchain]\nrun = "echo installed > tool"\n',
    check("unit/fast", "cat tool; echo $SLIPWAY_BASE"),
    check("lint", 'echo "$PWD/src/a.c:3:1: error: no such name" >&2; exit 3'),
    check("never", "true"),
  ].join("");
  const told = [];
  const result = await trial(source, base, { onStep: (name, log) => told.push([name, log]) });
  expect(verdicts(result)).toEqual(["toolchain passed", "unit/fast passed", "lint failed"]);
  expect(told).toEqual(result.runs.map(({ step, log }) => [step, log]));
  expect(readFileSync(result.runs[1].log, "utf8")).toBe(`installed\n${base}\n`);
  expect(result.outcome).toMatchObject({ kind: "failed", check: "lint" });
  expect(result.outcome.summary).toMatch(/exited with status 3\.\nsrc\/a\.c:3:1: error: no such name$/);
  expect(Object.keys(result.timings)).toEqual(["checkout", "executor", "cleanup"]);

  const partial = await trial(source, base, { only: ["unit/fast"] });
  expect([partial.outcome.kind, ...verdicts(partial)]).toEqual(["passed", "toolchain passed", "unit/fast passed"]);
  expect(verdicts(await trial(source, base, { only: ["toolchain"] }))).toEqual(["toolchain passed"]);
  expect((await trial(`[toolchain]\nrun = "no-such-tool"\n${policy()}`)).outcome).toMatchObject({
    check: "toolchain",
    summary: expect.stringContaining("127 (command not found)"),
  });
});

test("a failure is rerun as often as `retries` says, and a timeout is a failure", async () => {
  const { trial } = await createTrials();
  const flaky = await trial(policy("test -e once || { touch once; false; }", "retries = 3"));
  expect([flaky.outcome.kind, ...verdicts(flaky)]).toEqual(["passed", "test failed", "test passed"]);
  const broken = await trial(policy("false", "retries = 2"));
  expect(new Set(broken.runs.map(({ log }) => log)).size).toBe(3);
  expect(broken.outcome.summary).toBe("`false` exited with status 1, on the last of 3 tries. It printed nothing.");
  expect((await trial(policy("sleep 60", 'timeout = "100ms"'))).outcome).toMatchObject({
    kind: "failed",
    summary: expect.stringContaining("timed out after 100ms"),
  });
});

test("a flood of output keeps its start and its end", async () => {
  const { trial } = await createTrials();
  const { runs, output, outcome } = await trial(policy("echo first; seq 3000000; echo 'Error: the cause'; false"));
  expect(statSync(runs[0].log).size).toBeLessThan(4 * 1024 * 1024 + 100);
  expect(output.slice(0, 8)).toBe("first\n1\n");
  expect(output.includes("bytes of output left out")).toBe(true);
  expect(outcome.summary).toMatch(/\nError: the cause$/);
  expect(Buffer.byteLength(outcome.summary)).toBeLessThanOrEqual(1500);
});

test("a refusal, a cancellation and a fault of the host blame no candidate", async () => {
  const { trial, base, world, places } = await createTrials({}, '[runs]\nexecutor = "open"');
  const refused = await trial(check("first", "true") + check("second", "true", 'network = ["example.test"]'));
  expect([refused.outcome.kind, refused.runs, places()]).toEqual(["refused", [], []]);

  const control = new AbortController();
  const cancelled = await trial(policy("sleep 60", "retries = 2"), base, {
    signal: control.signal,
    onStep: () => setImmediate(() => control.abort()),
  });
  expect([cancelled.outcome.kind, ...verdicts(cancelled)]).toEqual(["cancelled", "test cancelled"]);

  const lost = await trial(policy(), base, { logFolder: join(world.root, "gone") });
  expect(lost.outcome).toMatchObject({ kind: "lost", error: { exit: 4 } });
  expect((await trial(policy())).outcome.kind).toBe("passed");
  expect(places()).toHaveLength(1);
});
