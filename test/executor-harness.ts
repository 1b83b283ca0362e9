// Worlds for the executor contract. A subject describes one executor:
//   name, confinement   What each verdict must record: a string, or one of vitest's matchers.
//   settings            The host settings that choose it, as an object. By default `{ runs: { executor: name } }`.
//   preamble            Text that starts each policy, such as an image. `stage` is the same for a bare stage: its fields.
//   setUp(world)        Runs on each world that steps will run in, before it has a rig.
//   setUpUser(world, ids)  Runs after that on a world that root has handed to an ordinary user.
//   worker(context)     Makes the executor remote. Starts a worker in the world `machine` for the rig `shop` of the world
//                       `world`. `machine` has the test's files, variables and settings; `configure` adds to the last.
//   isConfined          `false` leaves out the rules of confinement.
import { readFileSync } from "node:fs";
import { stringify } from "smol-toml";
import { promoteCaches } from "../src/checks/caches/promote.ts";
import { parsePolicy } from "../src/checks/policy/policy.ts";
import { judge } from "../src/gate/candidates/judge.ts";
import { targetAt } from "../src/gate/candidates/target.ts";
import { bindRegistered } from "../src/rigs/bind-registered.ts";
import { insertSubmission } from "../src/store/queue/submissions.ts";
import { trialById } from "../src/store/queue/trials.ts";
import { rigByName } from "../src/store/repositories/rigs.ts";
import { createWorld, policy } from "./world.ts";

/** Writes a world's settings from several objects, table by table. */
function configure(world, ...layers) {
  const tables = {};
  for (const [name, table] of layers.flatMap(Object.entries)) tables[name] = { ...tables[name], ...table };
  world.settings(stringify(tables));
}

const choiceOf = ({ name, settings }) => settings ?? { runs: { executor: name } };

/** A world whose settings choose the executor, with a repository that is not registered. */
export async function localWorld(subject) {
  const world = createWorld();
  configure(world, choiceOf(subject));
  await subject.setUp?.(world);
  return { world, shop: world.repository() };
}

/** A policy of several checks, each a script or `[script, more keys]`. */
export const checks = (steps) =>
  Object.entries(steps)
    .map(([name, step]) => policy(...[step].flat()).replace('"test"', `"${name}"`))
    .join("\n");

/**
 * A rig whose trials go through the gate's `judge`. `machine` is the world in which the steps run, and is given
 * the `settings`, the variables `env` and the files `home`.
 */
export async function createCourt(subject, { settings = {}, env = {}, home = {}, files = {} } = {}) {
  // Worlds end in reverse order, so a worker is gone before its home is.
  const world = createWorld();
  const machine = subject.worker ? createWorld() : world;
  Object.assign(machine.env, env);
  machine.write(machine.env.HOME, home);
  configure(machine, settings);
  configure(world, choiceOf(subject), machine === world ? settings : {});
  await subject.setUp?.(machine);
  const shop = await world.rig("shop", { ...files, "slipway.toml": `${subject.preamble ?? ""}\n${policy()}` });
  world.git(shop.path, "tag", "-a", "-m", "One", "v1");
  world.git(shop.path, "push", "-q", "origin", "v1");
  await subject.worker?.({ world, shop, machine, configure: (more) => configure(machine, settings, more) });

  const host = world.host();
  const rigId = rigByName(host, "shop").id;
  const binding = await bindRegistered(host, rigId);
  const submission = { rigId, kind: "check", target: "main", item: "contract", head: shop.tip() };
  const submissionId = insertSubmission(host, { ...submission, state: "passed", endedAt: Date.now() }).id;
  const treeOf = (commit) => world.git(shop.path, "rev-parse", `${commit}^{tree}`);

  /** A commit on the target's tip, which no branch holds. */
  function candidate(changes) {
    world.git(shop.path, "checkout", "-q", "--detach", shop.tip());
    return world.commit(shop.path, changes);
  }

  /** The `outcome` of a policy on a commit, its stored `record`, and what its steps printed, by name and as one. */
  async function trial(source, { commit = shop.tip(), signal = new AbortController().signal } = {}) {
    const { outcome, trial } = await judge({
      target: await targetAt(binding, "main", shop.tip()),
      policies: [await parsePolicy(`${subject.preamble ?? ""}\n${source}`)],
      ...{ submissionId, purpose: "candidate", size: 1, commit, tree: treeOf(commit), signal },
    });
    if (outcome.error) throw outcome.error;
    const record = trialById(host, trial.id);
    const { runs } = record;
    const printed = Object.fromEntries(runs.map(({ step, log }) => [step, log ? readFileSync(log, "utf8") : ""]));
    const hits = record.caches.map(({ hit }) => hit);
    return { outcome, record, runs, hits, printed, output: Object.values(printed).join("") };
  }

  /** What the gate does for a candidate that passed. A worker learns of it from the next trial's base. */
  async function land(commit) {
    world.git(shop.path, "push", "-q", "origin", `${commit}:refs/heads/main`);
    await promoteCaches(binding, "main", treeOf(commit));
  }

  return { world, machine, shop, candidate, trial, land };
}
