// Submissions as every front door shows them.

import { EXIT, type ExitCode, refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { inQuotes, shortSha, someOf } from "../../host/values/text.ts";
import { namingRig } from "../../rigs/naming-rig.ts";
import { type Checks, checksIn, inBrief, runsFor } from "../../store/queue/checks.ts";
import {
  type Failure,
  isUndecided,
  type Submission,
  submissionById,
  successorOf,
  type Waiting,
} from "../../store/queue/submissions.ts";
import { type Rig, rigById } from "../../store/repositories/rigs.ts";
import { fitFailure } from "./failure.ts";
import { waitingOf } from "./waiting.ts";

export interface SubmissionView
  extends Pick<Submission, "id" | "kind" | "item" | "head" | "state" | "commit" | "generation" | "target" | "agent">,
    Pick<Submission, "priority" | "approval" | "reverts" | "revertedBy">,
    Checks {
  readonly failure: Failure | null;
  /** The other items that land with it. */
  readonly includes: readonly string[];
  /** The files that both sides changed, and that `[[regenerate]]` rules rebuilt. */
  readonly regenerated: readonly string[];
  /** The checks that have both passed and failed on the same files. */
  readonly flaky: readonly string[];
  /** What is amiss, though it did not decide the verdict. */
  readonly warnings: readonly string[];
  readonly waiting: Waiting | null;
  /** Named after one of the lane's checks. `null` in the main lane, in none, and once it has ended. */
  readonly lane: string | null;
  /** The item that it was stacked on when it was submitted. */
  readonly parent: string | null;
  /** For one that came to nothing: its item's first later landing, or else the newest that was not withdrawn. */
  readonly followedBy: Pick<Submission, "id" | "state"> | null;
  readonly createdAt: string;
  readonly endedAt: string | null;
}

const checksOfTrial = (host: Host, { id, state, trialId }: Submission): Checks =>
  checksIn(isUndecided(state) ? [] : runsFor(host, id, trialId));

const cameToNothing = ({ state, endedAt }: Submission): boolean =>
  endedAt !== null && state !== "landed" && state !== "passed";

/** A failure that has been followed no longer asks for a fix. A replaced one names its successor already. */
function failureOf({ failure }: Submission, followedBy: SubmissionView["followedBy"]): Failure | null {
  if (!failure || !followedBy || failure.code === "replaced") return failure;
  const { id, state } = followedBy;
  const hint =
    state === "landed"
      ? `Nothing: the item has landed since, as submission ${id}.`
      : `Submission ${id} has followed it. Run \`slipway wait ${id}\`.`;
  return { ...failure, hint };
}

function forAnyFolder(host: Host, rigId: Rig["id"], text: string): string {
  const rig = text.includes("`slipway ") ? rigById(host, rigId) : undefined;
  return rig ? namingRig(text, rig.name) : text;
}

/** A stored card, with commands that work in any folder. */
export function shownCard(host: Host, rigId: Rig["id"], card: Failure | null): Failure | null {
  if (!card) return null;
  const hint = forAnyFolder(host, rigId, card.hint);
  return hint === card.hint ? card : fitFailure({ ...card, hint });
}

/** For a list of submissions: of many checks, it names only some. */
export function briefViewOf(host: Host, submission: Submission): SubmissionView {
  const followedBy = cameToNothing(submission) ? successorOf(host, submission) : null;
  const { rigId, warnings } = submission;
  const waiting = waitingOf(host, submission);
  return {
    ...recordOf(submission),
    // One that ended in a home of format 1.
    ...(!submission.briefChecks && inBrief(checksOfTrial(host, submission))),
    failure: shownCard(host, rigId, failureOf(submission, followedBy)),
    waiting: waiting && { ...waiting, message: forAnyFolder(host, rigId, waiting.message) },
    warnings: warnings.map((warning) => forAnyFolder(host, rigId, warning)),
    followedBy,
  };
}

export function viewOf(host: Host, submission: Submission): SubmissionView {
  const view = briefViewOf(host, submission);
  const { ran, reused } = view.checkCounts;
  return view.checks.length < ran + reused ? { ...view, ...checksOfTrial(host, submission) } : view;
}

/** The part of a view that the submission's own record gives. */
export function recordOf(submission: Submission): Omit<SubmissionView, "waiting"> {
  const { id, item, head, state, commit, generation, target, agent, createdAt, endedAt } = submission;
  return {
    id,
    kind: submission.kind,
    item,
    head,
    state,
    commit,
    generation,
    failure: submission.failure,
    target,
    agent,
    priority: submission.priority,
    approval: submission.approval,
    reverts: submission.reverts,
    revertedBy: submission.revertedBy,
    includes: submission.includes,
    regenerated: submission.lineage.regenerated ?? [],
    ...((!isUndecided(state) && submission.briefChecks) || checksIn([])),
    flaky: submission.flaky,
    warnings: submission.warnings,
    lane: submission.lane,
    parent: submission.lineage.parents?.[0]?.item ?? null,
    followedBy: null,
    createdAt: new Date(createdAt).toISOString(),
    endedAt: endedAt === null ? null : new Date(endedAt).toISOString(),
  };
}

export function headline({
  state,
  target,
  commit,
  generation,
  failure,
  includes,
  regenerated,
  reverts,
}: Omit<SubmissionView, "waiting">): string {
  const numbered = generation === null ? "" : `, generation ${generation}`;
  const along = includes.length > 0 ? `, with ${includes.map(inQuotes).join(", ")}` : "";
  const rebuilt = regenerated.length > 0 ? `, after regenerating ${someOf(regenerated)}` : "";
  const undoing = reverts ? `, and takes out submission ${reverts}` : "";
  if (state === "landed")
    return `landed on ${target} as ${shortSha(commit ?? "")}${numbered}${along}${rebuilt}${undoing}`;
  if (state === "passed") return `passes every check on ${target}${rebuilt}`;
  if (state === "failed") return failure?.check ? `failed the check "${failure.check}"` : "cannot land as it is";
  if (state === "conflict") return `conflicts with ${target}`;
  if (state === "error") return "got no verdict";
  return state === "withdrawn" ? "was withdrawn" : `is ${state}${along}`;
}

/** The exit code of a command that waited until a submission was in this state. */
export const EXIT_OF: Readonly<Record<Submission["state"], ExitCode>> = {
  landed: EXIT.done,
  passed: EXIT.done,
  failed: EXIT.no,
  withdrawn: EXIT.no,
  conflict: EXIT.conflict,
  error: EXIT.noVerdict,
  held: EXIT.noVerdict,
  queued: EXIT.noVerdict,
  testing: EXIT.noVerdict,
};

/** Another rig's submission is as unknown as one that does not exist. */
export function findSubmission(host: Host, rig: Rig, id: string | number): Submission {
  const digits = /^#?(\d{1,15})$/.exec(String(id).trim())?.[1];
  const found = digits === undefined ? undefined : submissionById(host, Number(digits));
  if (found?.rigId === rig.id) return found;
  const message = `The rig ${rig.name} has no submission ${inQuotes(String(id))}.`;
  throw refusal("unknown_submission", message, "`slipway status` shows their numbers.");
}
