import { resolveCommit, treeOf } from "../../git/history/history.ts";
import { committerOf, writeCommit } from "../../git/objects/commits.ts";
import { pushAsGate } from "../../git/remote/push.ts";
import { fault, refusal, type SlipwayError } from "../../host/errors.ts";
import { shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import { refuseRedirection } from "../../rigs/destinations.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import { signsLandings } from "../../settings/settings.ts";
import { intendRollback, landingOfGeneration } from "../../store/queue/generations.ts";
import { dropLanding } from "../../store/queue/landings.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { completeLanding, follow } from "./complete.ts";
import { withLandingLock } from "./lock.ts";
import { reconcile } from "./reconcile.ts";

export interface Rollback {
  readonly targetGeneration: number;
  /** Without it, whichever generation is current when the rollback's turn comes. */
  readonly expectedGeneration?: number;
}

/** The generation that a rollback made. */
export interface RolledBack {
  readonly generation: number;
  readonly commit: string;
}

export const rollbackTitle = (generation: number): string => `Roll back to generation ${generation}`;

const conflict = (message: string, hint: string): SlipwayError => refusal("generation_conflict", message, hint);

const pushedFromOutside = ({ rig }: Binding, tip: string, generation: number): SlipwayError =>
  conflict(
    `The ${rig.branch} of ${rig.name} is at ${shortSha(tip)}, which is not generation ${generation}: it was pushed to from outside the gate.`,
    "A rollback would undo that push unseen. Land any change, which makes it part of a generation, then roll back.",
  );

function refuseTarget({ rig }: Binding, target: number, current: number): SlipwayError {
  const hint = current === 0 ? "Nothing has landed yet." : `Name a generation from 0 to ${current - 1}.`;
  return target === current
    ? refusal("current_generation", `${rig.name} is at generation ${current} already.`, hint)
    : refusal("unknown_generation", `${rig.name} has no generation ${target}.`, hint);
}

async function writeRollback(
  { git, config, host }: Binding,
  tip: string,
  tree: string,
  to: number,
  from: number,
): Promise<string> {
  const message = `${rollbackTitle(to)}\n\nSlipway-Rollback-To: ${to}\nSlipway-Rollback-From: ${from}`;
  return writeCommit(git, {
    tree,
    parents: [tip],
    message,
    author: committerOf(config),
    signed: await signsLandings(host),
  });
}

async function landUnderLock(binding: Binding, seed: string, rollback: Rollback): Promise<RolledBack> {
  const { host, rig, git, remote } = binding;
  const { branch } = rig;
  const commitOf = (generation: number): string | undefined =>
    generation === 0 ? seed : landingOfGeneration(host, rig.id, generation)?.commit;
  const base = await reconcile(binding, branch);
  const current = rigById(host, rig.id)?.generation ?? rig.generation;
  const { targetGeneration: restores, expectedGeneration: expected = current } = rollback;
  const stale = (): SlipwayError =>
    conflict(
      `${rig.name} is at generation ${rigById(host, rig.id)?.generation}, not ${expected}.`,
      "Look at what has landed, then roll back again with that generation as the expected one.",
    );
  if (expected !== current) throw stale();
  if (base !== commitOf(current)) throw pushedFromOutside(binding, base, current);
  const earlier = restores < current ? commitOf(restores) : undefined;
  if (!earlier || !(await resolveCommit(git, earlier))) throw refuseTarget(binding, restores, current);

  const tree = await treeOf(git, earlier);
  const commit = await writeRollback(binding, base, tree, restores, current);
  const landing = intendRollback(host, { rigId: rig.id, target: branch, base, commit, tree, restores }, expected);
  if (!landing) throw stale();
  // Before the push: should this process die in it, the runner learns the outcome.
  summonRunner(host);
  const push = await pushAsGate(git, { remote, branch, from: base, to: commit });
  const rolledBack = { generation: current + 1, commit };
  if (push.kind === "pushed") {
    await completeLanding(binding, landing, follow(binding, branch, commit));
    return rolledBack;
  }
  if (push.kind !== "unknown") dropLanding(host, landing.id);
  const tip = await reconcile(binding, branch);
  if (commitOf(current + 1) === commit) return rolledBack;
  if (tip !== base) throw pushedFromOutside(binding, tip, current);
  if (push.kind === "refused") {
    const hint = `A rollback is a push to ${branch}. Allow that on the canonical, or land a revert from a workspace.`;
    throw refusal("push_refused", `${rig.url} refused the rollback: ${push.words}`, hint);
  }
  const hint = "Check the network, then roll back again with the same expected generation: it cannot land twice.";
  throw fault(UNREACHABLE, `The push to ${rig.url} did not go through: ${push.words}`, hint);
}

/** Lands an earlier generation's tree on the tip, with no checks: invariant 1's exception. `seed` is generation 0. */
export async function landRollback(binding: Binding, seed: string, rollback: Rollback): Promise<RolledBack> {
  const { host, rig } = binding;
  await refuseRedirection(binding);
  const rolledBack = await withLandingLock(host, rig.id, () => landUnderLock(binding, seed, rollback));
  summonRunner(host);
  return rolledBack;
}
