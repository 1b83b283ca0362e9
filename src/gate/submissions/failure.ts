// Every failure card's wording, and its size limit.

import { POLICY_FILE } from "../../checks/policy/types.ts";
import { workflowHint } from "../../forges/github/workflow-push.ts";
import { CHANGE_BRANCHES, CHANGE_BRANCHES_HINT } from "../../forges/site.ts";
import type { ErrorCode } from "../../host/error-codes.ts";
import { refusal, type SlipwayError } from "../../host/errors.ts";
import { clip, hintWord, oneLine, plural, printable, shortSha } from "../../host/values/text.ts";
import type { Failure, Submission } from "../../store/queue/submissions.ts";
import { commandFor } from "../../workspaces/names.ts";
import type { Work } from "../../workspaces/own-work/work.ts";
import type { Target } from "../candidates/target.ts";

export interface FailedStep {
  readonly check: string;
  readonly summary: string;
  readonly rewrote?: true;
  /** Every step that failed, where there may be several. */
  readonly failures?: readonly { readonly check: string }[];
}

const LIMIT = 2000;
/** The part of a card that the names of further failed checks may take. */
const NAMES_LIMIT = 1000;

/** Cuts a card down to 2 KB of JSON. Paths give way first, then the end of the summary. */
export function fitFailure(failure: Failure): Failure {
  const card = { ...failure, summary: printable(failure.summary), hint: clip(printable(failure.hint), 500) };
  const excess = (): number => Buffer.byteLength(JSON.stringify(card)) - LIMIT;
  card.paths = card.paths.slice(0, 500);
  while (excess() > 0 && card.paths.length > 0) card.paths = card.paths.slice(0, -1);
  for (let room = LIMIT; excess() > 0 && room > 0; room -= 20) card.summary = clip(card.summary, room);
  return card;
}

/** The item as an argument of a command in a hint, where it makes a handy one. */
export const named = ({ item }: Submission): string =>
  item.startsWith("-") || item.length > 60 ? "" : ` ${hintWord(item)}`;

const again = (submission: Submission): string =>
  submission.request === null
    ? `\`slipway ${submission.kind}${submission.workspaceId === null ? "" : named(submission)}\``
    : `\`slipway land --request ${submission.request}\``;

/** A request's new work counts only once the forge has it. */
const commitStep = ({ request }: Submission): string => (request === null ? "commit" : "commit, push to the request");

const takeInTarget = (submission: Submission): string =>
  submission.workspaceId === null
    ? `Merge the canonical's ${submission.target} into your branch`
    : `Run \`slipway update${named(submission)}\``;

export function startFrom({ item, head, target, lineage }: Omit<Work, "workspaceId">): string {
  const into = lineage.isAside ? ["--into", target] : [];
  return commandFor("start", item, "--from", shortSha(head), ...into);
}

/** A revert has no workspace in which to mend it. */
const mendRevert = (submission: Submission): string | undefined =>
  submission.reverts
    ? `Later work builds on submission ${submission.reverts}. Revert that first, or mend this revert by hand: run ${startFrom(submission)} and \`slipway update${named(submission)}\`, then commit and land it.`
    : undefined;

export const fromError = ({ code, message, hint }: SlipwayError): Failure => ({
  check: null,
  summary: message,
  paths: [],
  code,
  hint,
});

export const conflicted = (submission: Submission, paths: readonly string[], cause?: string): Failure => ({
  check: null,
  summary: cause ?? `It conflicts with ${submission.target} in ${plural(paths.length, "file")}.`,
  paths,
  code: "conflict",
  hint:
    mendRevert(submission) ??
    `${takeInTarget(submission)}, resolve the conflicts, ${commitStep(submission)}, and run ${again(submission)} again.`,
});

export const unrelated = (submission: Submission): Failure => ({
  check: null,
  summary: `It shares no history with ${submission.target}.`,
  paths: [],
  code: "unrelated_history",
  hint: "Start a workspace, bring the changes into it, and land that.",
});

function takeRewrite(submission: Submission): string {
  const isLanding = submission.kind === "land";
  const apply = `\`slipway check${submission.workspaceId === null ? "" : named(submission)} --apply\``;
  const where = submission.workspaceId === null ? " in a checkout of this work" : "";
  const then = isLanding ? `, ${commitStep(submission)}, and run ${again(submission)} again` : "";
  return `Take the step's changes with ${apply}${where}${then}. If it is meant to change these files, first land a ${POLICY_FILE} that lists them under its \`writes\`. \`slipway log ${submission.id}\` has the whole diff.`;
}

const fixIt = (submission: Submission): string =>
  `Fix it${submission.kind === "land" ? `, ${commitStep(submission)},` : ""} and run ${again(submission)} again. \`slipway log ${submission.id}\` has the whole output.`;

/** It comes before the output, since a card that is too long loses its end. */
function alsoFailed({ check, failures = [] }: FailedStep): string {
  const others = failures.map((other) => other.check).filter((name) => name !== check);
  let shown = others.length;
  while (Buffer.byteLength(others.slice(0, shown).join(", ")) > NAMES_LIMIT) shown = Math.min(shown - 1, NAMES_LIMIT);
  const more = shown < others.length ? [`${others.length - shown} more`] : [];
  return others.length > 0 ? `Also failed: ${[...others.slice(0, shown), ...more].join(", ")}.\n` : "";
}

export const stepFailed = (submission: Submission, step: FailedStep): Failure => ({
  check: step.check,
  summary: alsoFailed(step) + step.summary,
  paths: [],
  code: "check_failed",
  hint: mendRevert(submission) ?? (step.rewrote ? takeRewrite(submission) : fixIt(submission)),
});

export function clashed(submission: Submission, step: FailedStep, landed: readonly string[]): Failure {
  const names = landed.slice(0, 3).map((name) => clip(oneLine(name), 100));
  const others = landed.length > 3 ? ` and ${landed.length - 3} more` : "";
  const culprit = `${landed.length > 1 ? "one of " : ""}${names.join(", ")}${others}`;
  const { hint, ...card } = stepFailed(submission, step);
  return {
    ...card,
    summary: `It passes alone, and clashes with ${culprit}, which landed first.\n${card.summary}`,
    code: "clash",
    hint: mendRevert(submission) ?? `${takeInTarget(submission)} to see the failure. ${hint}`,
  };
}

export const targetRed = ({ branch, tip }: Target, { check, summary }: FailedStep): Failure => ({
  check,
  summary: `${branch} itself fails this check at ${shortSha(tip)}, so the submission is not blamed.\n${summary}`,
  paths: [],
  code: "target_red",
  hint: "It stays queued. Land a fix for the target, or run `slipway resume` once the cause is gone.",
});

export const needsApproval = ({ id, head, target }: Submission, paths: readonly string[]): Failure => ({
  check: null,
  summary: `It has passed, and needs approval to change ${plural(paths.length, "file")} on ${target}.`,
  paths,
  code: "needs_approval",
  hint: `A person looks at ${shortSha(head)}, and then runs \`slipway approve ${id}\` or \`slipway withdraw ${id}\`.`,
});

export const notWarmed = (
  { branch, tip }: Target,
  log: string | null | undefined,
  { check, summary }: FailedStep,
): Failure => ({
  check,
  summary: `${branch} fails "${check}" at ${shortSha(tip)}, so no cache was saved.\n${summary}`,
  paths: [],
  code: "target_red",
  hint: `Land a fix, which saves the cache too.${log ? ` The whole output is in ${log}.` : ""}`,
});

export const replaced = (by: number): Failure =>
  fromError(refusal("replaced", `Submission ${by} took its place.`, `Run \`slipway wait ${by}\`.`));

const policyCard = (code: ErrorCode, summary: string, hint: string): Failure => ({
  check: "policy",
  summary,
  paths: [],
  code,
  hint,
});

export const policyDeleted = (): Failure =>
  policyCard("policy_deleted", `It deletes ${POLICY_FILE}, which no submission may do.`, "Put the file back.");

export const policyForbidden = (): Failure =>
  policyCard(
    "role_forbids",
    `Merged with the target as it is now, it changes ${POLICY_FILE}, which needs the role maintainer.`,
    "Update the workspace and take that change out, or have a maintainer submit it.",
  );

export const policyInvalid = (error: SlipwayError): Failure => policyCard(error.code, error.message, error.hint);

export const targetPolicyInvalid = (target: string, error: SlipwayError): Failure =>
  policyCard(
    "target_policy_invalid",
    `The policy on ${target} is broken, so nothing can be checked.\n${error.message}`,
    `Correct ${POLICY_FILE} in a workspace, and land it with \`slipway land --adopt-policy\`.`,
  );

export const noPolicy = (target: string): Failure =>
  policyCard(
    "no_policy",
    `Neither ${target} nor this work has a ${POLICY_FILE}, so there is nothing to check it with.`,
    `Land a policy first: \`slipway land policy\` after \`slipway init\`, or commit a ${POLICY_FILE} with a [[check]].`,
  );

function wayPastRefusal(target: string, isOnForge: boolean): string {
  if (target.startsWith(CHANGE_BRANCHES)) return CHANGE_BRANCHES_HINT;
  return isOnForge
    ? 'Let this account push to the branch, or set `landing = "merge"` under [[forge]] in config.toml to use the forge\'s merge call; then land again.'
    : "Meet the canonical's rule, or let this account push to the branch; then land again.";
}

export const pushRefused = (target: string, words: string, isOnForge: boolean): Failure => ({
  check: null,
  summary: `The checks passed, but the canonical refused the push to ${target}:\n${words}`,
  paths: [],
  code: "push_refused",
  hint: workflowHint(words) ?? wayPastRefusal(target, isOnForge),
});

export const uploadFailed = (words: string): Failure => ({
  check: null,
  summary: `The checks passed, but its Git LFS objects could not be uploaded:\n${words}`,
  paths: [],
  code: "lfs_upload_failed",
  hint: "Check the LFS server. If an object is missing, fetch it or rewrite the commit that names it. Then land again.",
});
