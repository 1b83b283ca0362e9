import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promoteCaches } from "../src/checks/caches/promote.ts";
import { chooseExecutor } from "../src/checks/executors/choose.ts";
import { parsePolicy } from "../src/checks/policy/policy.ts";
import { runTrial } from "../src/checks/trial.ts";
import { reuseAll, runOrReuse } from "../src/checks/verdicts/reuse.ts";
import { listFolder } from "../src/host/files/files.ts";
import { DAY } from "../src/host/values/duration.ts";
import { bind } from "../src/rigs/binding.ts";
import { loadSettings } from "../src/settings/settings.ts";
import { rigByName } from "../src/store/repositories/rigs.ts";
import { createWorld, policy } from "./world.ts";

/** A registered rig whose trials run in the test's own process. */
export async function createTrials(files = {}, settings = "") {
  const world = createWorld();
  const rig = await world.rig("shop", files);
  world.settings(settings);
  const host = world.host();
  const record = rigByName(host, "shop");
  const base = rig.tip();
  const author = join(world.root, "author");
  world.git(rig.path, "worktree", "add", "-q", "--detach", author);

  /** A commit on the base. `change` may do more in the folder before it is committed. */
  function candidate(changes, change = (_folder) => {}) {
    world.git(author, "checkout", "-qf", "--detach", base);
    world.write(author, changes);
    world.git(author, "add", "-A");
    change(author);
    world.git(author, "commit", "-q", "--allow-empty", "-m", "A candidate");
    return world.git(author, "rev-parse", "HEAD");
  }

  const binding = () => bind(host, record);

  async function requestFor(source, commit = base, more = {}) {
    const bound = await binding();
    return {
      binding: bound,
      executor: await chooseExecutor(bound, await loadSettings(host)),
      policy: await parsePolicy(source),
      commit,
      tree: world.git(rig.path, "rev-parse", `${commit}^{tree}`),
      target: "main",
      base,
      logFolder: mkdtempSync(join(world.root, "logs-")),
      signal: new AbortController().signal,
      ...more,
    };
  }

  async function attempt(run, ...args) {
    const result = await run(await requestFor(...args));
    return { ...result, output: result.runs.map(({ log }) => (log ? readFileSync(log, "utf8") : "")).join("") };
  }

  /** The result of a trial, with the `output` of all its runs. */
  const trial = (...args) => attempt(runTrial, ...args);

  /** As `trial`, with the passes of earlier ones. `ran` has the reason for each step that ran. */
  async function reusing(source, commit, { fresh, ...more } = {}) {
    const reuse = { maxAgeMs: fresh ? 0 : DAY, caches: !fresh };
    const result = await attempt((request) => runOrReuse(request, reuse), source, commit, more);
    const runs = result.runs.filter(({ verdict }) => !["reused", "skipped"].includes(verdict));
    return { ...result, ran: Object.fromEntries(runs.map(({ step, reason }) => [step, reason])) };
  }

  /** The pass for which nothing need run, if there is one. */
  const proving = async (...args) => reuseAll(await requestFor(...args), { maxAgeMs: DAY, caches: true });

  /** What a command that must pass prints. */
  async function shell(run, commit = base) {
    const { outcome, output } = await trial(policy(run), commit);
    if (outcome.kind !== "passed") throw new Error(`${run}: ${JSON.stringify(outcome)}`);
    return output;
  }

  /** As a landing of that commit would. */
  const saveCachesOf = async (commit) =>
    promoteCaches(await binding(), "main", world.git(rig.path, "rev-parse", `${commit}^{tree}`));

  const folder = join(host.paths.places, String(record.id));
  const places = () => listFolder(folder).map((name) => join(folder, name));
  const trials = { requestFor, trial, reusing, proving, shell };
  return { world, rig, host, record, base, binding, candidate, saveCachesOf, places, ...trials };
}

/** A `[[check]]` with more keys. */
export const check = (name, run, keys = {}) =>
  `[[check]]\n${Object.entries({ name, run, ...keys })
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("")}`;
