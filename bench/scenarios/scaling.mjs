import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../machine.mjs";
import { interleave, ms } from "../measure.mjs";
import { ENTRY } from "../product.mjs";
import { makeBranches } from "../queue.mjs";
import { checkPolicy, range } from "../repository.mjs";

const RUNS = 16;
const WORKERS = 4;

function startWorker({ root, host }, name, settings) {
  const home = join(root, name);
  mkdirSync(home);
  writeFileSync(join(home, "config.toml"), `[runs]\nmax = 1\n${settings}`);
  const options = { cwd: root, env: { ...host.env, SLIPWAY_HOME: home }, stdio: ["ignore", "pipe", "pipe"] };
  const child = spawn(process.execPath, [ENTRY, "worker", "--name", name], options);
  const [said, closed] = [child.stderr.toArray(), once(child, "close")];
  const failed = closed.then(async () => assert.fail(`${name} ended: ${(await said).join("")}`));
  return { ready: Promise.race([once(child.stdout, "data"), failed]), stop: () => child.kill() && closed };
}

/** Milliseconds until each branch has its verdict, and how many workers gave them. */
async function checkAll({ host, rig }, product, branches) {
  const binding = await product.bind(host, rig);
  const began = performance.now();
  const ids = [];
  for (const branch of branches) ids.push((await product.submit(binding, { kind: "check", branch })).id);
  const submissions = () => ids.map((id) => product.submissionById(host, id));
  await until("the verdicts", () => submissions().every(({ endedAt }) => endedAt));
  const time = performance.now() - began;
  const trials = submissions().flatMap((submission) => product.trialsOf(host, submission));
  assert.deepEqual(
    trials.map(({ executor, runs }) => [executor, ...runs.map(({ verdict }) => verdict)]),
    branches.map(() => ["temporal", "passed"]),
  );
  return { time, workers: new Set(trials.map(({ confinement }) => confinement)).size };
}

export async function scaling({ machine, product, samples, size }) {
  const server = await product.startTemporal();
  const through = (total) => async () => {
    const temporal = server.settings();
    const settings = `[runs]\nexecutor = "temporal"\n[workspaces]\nspares = 0\n${temporal}`;
    const runner = machine({ policy: checkPolicy(`sleep ${size.sleepSeconds}`), settings });
    const workers = range(total).map((n) => startWorker(runner, `worker-${n}`, temporal));
    try {
      await Promise.all(workers.map(({ ready }) => ready));
      const branches = makeBranches(runner, RUNS + 2 * total);
      await checkAll(runner, product, branches.slice(RUNS));
      await runner.settle();
      const measured = await checkAll(runner, product, branches.slice(0, RUNS));
      assert.equal(measured.workers, total);
      return measured.time;
    } finally {
      runner.close();
      await Promise.all(workers.map(({ stop }) => stop()));
    }
  };
  const [many, one] = await interleave(Math.ceil(samples / 5), [WORKERS, 1].map(through)).finally(server.stop);
  return [
    {
      work: `${RUNS} runs that sleep ${size.sleepSeconds} s, ${WORKERS} workers`,
      ours: ms(many),
      baseline: "1 worker",
      theirs: ms(one),
      result: `${(one / many).toFixed(1)} times faster`,
      target: "3 times faster",
      met: one / many >= 3,
    },
  ];
}
