import { requireForge } from "../../forges/open.ts";
import { contains, treeOf } from "../../git/history/history.ts";
import { fault } from "../../host/errors.ts";
import { shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { fetchTip, UNREACHABLE } from "../../rigs/canonical.ts";
import * as landings from "../../store/queue/landings.ts";
import { headsOf } from "../../store/queue/lineage.ts";
import { type Submission, submissionById } from "../../store/queue/submissions.ts";
import { completeLanding, follow } from "../landing/complete.ts";
import { fitFailure, fromError } from "../submissions/failure.ts";
import { treeDiffers } from "./cards.ts";

export interface Merged {
  readonly commit: string;
  readonly isAsTested: boolean;
  /** The target's tip now, which may be further on. */
  readonly tip: string;
}

const submissionOf = ({ host }: Binding, landing: landings.Landing): Submission =>
  submissionById(host, (landing.members[0] as landings.Member).id) as Submission;

/** Records what the forge merged. A forge that names no commit has moved the target to it. */
export async function recordMerge(binding: Binding, intent: landings.Landing, named: string | null): Promise<Merged> {
  const { host, git } = binding;
  const { id } = submissionOf(binding, intent);
  const tip = await fetchTip(binding, intent.target);
  const commit = named ?? tip;
  if (tip === intent.base || !(await contains(git, tip, commit))) {
    const message = `The forge says that it merged request ${intent.request}, but ${intent.target}, at ${shortSha(tip)}, does not show it.`;
    throw fault(UNREACHABLE, message, `If that lasts, run \`slipway withdraw ${id} --force\`.`);
  }
  const tree = await treeOf(git, commit);
  const landing = {
    ...intent,
    commit,
    tree,
    members: intent.members.slice(0, 1).map((member) => ({ ...member, commit })),
  };
  const following = follow(binding, landing.target, tip);
  const isAsTested = tree === intent.tree;
  if (isAsTested) await completeLanding(binding, landing, following);
  else {
    await following;
    landings.settleLanding(host, landing, fitFailure(fromError(treeDiffers(landing, intent.commit))));
  }
  return { commit, isAsTested, tip };
}

/** Asks the forge what became of a merge call that gave no answer. */
export async function settleMergeCall(
  binding: Binding,
  landing: landings.Landing,
  number: number,
): Promise<Merged | undefined> {
  const submission = submissionOf(binding, landing);
  const { endedAt } = submission;
  const giveUp = (): undefined => void landings.dropLanding(binding.host, landing.id);
  try {
    const request = await (await requireForge(binding)).readRequest(number);
    const isSame = headsOf(submission).includes(request.head);
    if (request.state === "merged" && isSame) return await recordMerge(binding, landing, request.mergeCommit);
    if (request.state !== "open" || !isSame || endedAt !== null) return giveUp();
  } catch (error) {
    // Once the user has withdrawn it, a request that cannot be read must not hold the rest.
    if (endedAt === null) throw error;
    return giveUp();
  }
  landings.setLandingState(binding.host, landing.id, "doubtful");
  return undefined;
}
