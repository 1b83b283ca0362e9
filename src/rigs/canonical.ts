import { gitWords } from "../git/git.ts";
import { isBranchName, resolveCommit } from "../git/history/history.ts";
import { askForBranch, fetchBranch } from "../git/remote/fetch.ts";
import { areTransfersCutOff, CUT_OFF } from "../git/remote/transfer.ts";
import { errorCode, fault, refusal, type SlipwayError } from "../host/errors.ts";
import type { ProgramResult } from "../host/processes/subprocess.ts";
import { SECOND } from "../host/values/duration.ts";
import { inQuotes } from "../host/values/text.ts";
import { acquireLock, type Lock } from "../store/processes/locks.ts";
import { noteTip, tipOf } from "../store/repositories/tips.ts";
import type { Binding } from "./binding.ts";

export const UNREACHABLE = "canonical_unreachable";

/** How long work that has a last known tip waits for a silent canonical, or for another fetch. */
export const PATIENCE_MS = 5 * SECOND;

const trackingRef = ({ remote }: Binding, branch: string): string => `refs/remotes/${remote}/${branch}`;

export const unreachable = ({ rig }: Binding, result: ProgramResult): SlipwayError =>
  fault(
    UNREACHABLE,
    `The canonical ${rig.url} did not answer: ${gitWords(result)}`,
    /could not read Username/.test(result.stderr)
      ? "Git has no credentials for it. Set the forge's token (docs/forges.md) and run the command again; `slipway status` hands it to the runner."
      : "Check the network and your git credentials.",
  );

/** The branch's tip when the canonical was last asked. */
export const knownTip = (binding: Binding, branch: string): Promise<string | undefined> =>
  resolveCommit(binding.git, trackingRef(binding, branch));

/** Asks the canonical where a branch is, and fetches nothing. */
export async function askTip(binding: Binding, branch: string, patienceMs?: number): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const result = await askForBranch(binding.git, binding.remote, branch, patienceMs);
  if (result.status !== 0) throw unreachable(binding, result);
  return result.stdout
    .split("\n")
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split("\t")[0];
}

/** One fetch at a time in a rig. The holder's own is given up once it is silent. */
async function takeFetchLock({ host, rig }: Binding, patienceMs = Number.POSITIVE_INFINITY): Promise<Lock | undefined> {
  for (const deadline = performance.now() + patienceMs; performance.now() < deadline && !areTransfersCutOff(); ) {
    const lock = await acquireLock(host, `fetch-${rig.id}`, SECOND / 2);
    if (lock) return lock;
  }
  return undefined;
}

/** The branch's tip on the canonical now, with its objects in the rig. Fetches only when it has moved. */
export async function fetchTip(binding: Binding, branch: string, patienceMs?: number): Promise<string> {
  const { git, host, rig, remote } = binding;
  if (branch !== rig.branch && !(await isBranchName(git, branch))) {
    throw refusal("bad_branch", `${inQuotes(branch)} is not a valid branch name.`, "Name a branch of the canonical.");
  }
  const recorded = tipOf(host, rig.id)?.commit;
  const [tip, known] = await Promise.all([askTip(binding, branch, patienceMs), knownTip(binding, branch)]);
  if (!tip)
    throw refusal(
      "unknown_target",
      `The canonical ${rig.url} has no branch ${inQuotes(branch)}.`,
      "Push that branch first.",
    );
  if (branch === rig.branch) noteTip(host, rig.id, tip, recorded);
  if (tip === known) return tip;
  const lock = await takeFetchLock(binding, patienceMs);
  try {
    if ((await knownTip(binding, branch)) === tip) return tip;
    if (!lock) {
      const reason = areTransfersCutOff() ? CUT_OFF : "another fetch is still under way";
      throw fault(UNREACHABLE, `The canonical ${rig.url} did not answer: ${reason}`, "Try again.");
    }
    const result = await fetchBranch(git, remote, branch, trackingRef(binding, branch), patienceMs);
    // A push or someone's own fetch may have moved the ref first; the objects are what counts.
    const fetched = result.status === 0 ? await knownTip(binding, branch) : await resolveCommit(git, tip);
    if (!fetched) throw unreachable(binding, result);
    return fetched;
  } finally {
    lock?.release();
  }
}

/** For work that can go on offline: the last known tip, with a warning, when the canonical is away or silent. */
export async function latestTip(binding: Binding, branch: string): Promise<string> {
  try {
    return await fetchTip(binding, branch, PATIENCE_MS);
  } catch (error) {
    if (errorCode(error) !== UNREACHABLE) throw error;
    const known = await knownTip(binding, branch);
    // With nothing to go on from, a canonical that is merely slow gets its full time.
    if (!known) return fetchTip(binding, branch);
    binding.host.warn(`The canonical did not answer, so this uses the last known tip of ${branch}.`);
    return known;
  }
}
