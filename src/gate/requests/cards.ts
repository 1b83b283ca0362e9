// What the gate says of requests.
import type { Limit } from "../../forges/budget.ts";
import type { Request } from "../../forges/forge.ts";
import { fault, refusal, type SlipwayError } from "../../host/errors.ts";
import { formatDuration, formatTime } from "../../host/values/duration.ts";
import { clip, hintWord, oneLine, shortSha } from "../../host/values/text.ts";
import type { Landing } from "../../store/queue/landings.ts";
import type { Failure } from "../../store/queue/submissions.ts";
import { commandFor } from "../../workspaces/names.ts";

/** The forge's words, which anyone may have chosen. */
const quoted = (text: string): string => clip(oneLine(text), 200);

const again = (number: number, label: string | null): string =>
  label === null ? `run \`slipway land --request ${number}\`` : `put the label "${label}" on again`;

export const notOpen = ({ number, state }: Request, label: string | null): SlipwayError =>
  state === "merged"
    ? refusal("request_merged", `Request ${number} has been merged already.`, "Nothing is left to land.")
    : refusal("request_closed", `Request ${number} is closed.`, `Reopen it, and ${again(number, label)}.`);

export const isDraft = (number: number, label: string | null): SlipwayError =>
  refusal("request_draft", `Request ${number} is a draft.`, `Mark it as ready, and ${again(number, label)}.`);

export const unapproved = (number: number, why: string, label: string | null, wasMoved: boolean): SlipwayError =>
  refusal(
    "request_unapproved",
    `Request ${number} lacks a required approval: ${quoted(why)}.${wasMoved ? " The gate has updated its branch, which may have dismissed one." : ""}`,
    `Have it approved, and ${again(number, label)}.`,
  );

export const blocked = (number: number, why: string, label: string | null): SlipwayError =>
  refusal(
    "request_blocked",
    `A rule of the forge blocks request ${number}: ${clip(oneLine(why), 600).replace(/\.$/, "")}.`,
    `Meet that rule or change it, and ${again(number, label)}.`,
  );

export const behind = ({ number, target }: Request, why: string, label: string | null): SlipwayError =>
  refusal(
    "request_behind",
    `Request ${number} must be up to date with ${quoted(target)}, and the gate could not update it: ${clip(oneLine(why), 600)}`,
    `Merge ${quoted(target)} into its branch and push, or let the gate push there. Then ${again(number, label)}.`,
  );

export const pushedTo = (number: number, head: string, label: string | null): SlipwayError =>
  refusal(
    "request_pushed",
    `Request ${number} was pushed to, so ${shortSha(head)} is no longer its head.`,
    `To land the new head, ${again(number, label)}.`,
  );

export const retargeted = ({ number, target }: Request, label: string | null): SlipwayError =>
  refusal(
    "request_retargeted",
    `Request ${number} now aims at ${quoted(target)}.`,
    `To land it there, ${again(number, label)}.`,
  );

export const unlabelled = (number: number, label: string): SlipwayError =>
  refusal(
    "label_removed",
    `The label "${label}" was taken off request ${number}.`,
    `To land it, ${again(number, label)}.`,
  );

export const withdrawn = (id: number, number: number, label: string): SlipwayError =>
  refusal("withdrawn", `Submission ${id} was withdrawn where the gate runs.`, `To land it, ${again(number, label)}.`);

export const labelTooOld = ({ number, head }: Request, label: string, isCertain: boolean): SlipwayError =>
  refusal(
    "request_pushed",
    isCertain
      ? `Request ${number} was pushed to after it was labelled.`
      : `The forge does not say whether request ${number} was pushed to after it was labelled.`,
    `To land ${shortSha(head)}, ${again(number, label)}.`,
  );

export const awaitedChecks = (names: readonly string[]): string | null =>
  names.length === 0 ? null : `the forge's checks: ${quoted(names.join(", "))}`;

export const awaitedPause = ({ until }: Limit): string => `the forge's pause to end at ${formatTime(until)}`;

export const checksSilent = (
  number: number,
  names: readonly string[],
  ms: number,
  label: string | null,
): SlipwayError =>
  refusal(
    "request_check_timeout",
    `Request ${number} waited ${formatDuration(ms)} for what the forge requires, and got no result from: ${quoted(names.join(", "))}.`,
    `Start it on the forge. If nothing reports under that name, correct the target's required checks; if it is only slow, raise \`check_timeout\` under [[forge]]. Then ${again(number, label)}.`,
  );

export const forgeCheckFailed = (number: number, name: string, label: string | null): Failure => ({
  check: quoted(name),
  summary: `The forge requires this check of request ${number}, and it failed there.`,
  paths: [],
  code: "forge_check_failed",
  hint: `Its output is on the forge. Fix it or run it again, and ${again(number, label)}.`,
});

export const needsRequest = (item: string, isWorkspace: boolean): SlipwayError =>
  refusal(
    "request_required",
    `This forge is set to \`landing = "merge"\`, which lands only requests, and no open one has the head of "${quoted(item)}".`,
    isWorkspace
      ? `Run \`slipway propose ${hintWord(item)}\`, and land again. If a gate has updated its request, run \`slipway land --request NUMBER\`.`
      : "Open a request, as `slipway propose` does for a workspace, and run `slipway land --request NUMBER`.",
  );

export const mergeRefused = (number: number, words: string, label: string | null): SlipwayError =>
  fault(
    "merge_refused",
    `The checks passed, but the forge refused to merge request ${number}:\n${words}`,
    `Meet the forge's rule, which \`slipway doctor\` may name, and ${again(number, label)}.`,
  );

export const treeDiffers = ({ request, target, commit }: Landing, tested?: string): SlipwayError =>
  fault(
    "tree_differs",
    `The forge merged request ${request} as ${shortSha(commit)}, which is not the tree that passed, so the queue of ${target} is held.`,
    `${tested ? `\`git diff ${shortSha(tested)} ${shortSha(commit)}\` in the rig shows the difference.` : "Look at that commit."} Run \`slipway resume\` to go on.`,
  );

export const needsRestack = (item: string, number: number): SlipwayError =>
  refusal(
    "needs_restack",
    `Request ${number} is built on commits that have been squashed, rewritten or taken off its target, and the forge's merge would bring them back.`,
    `Rebase it on the target and push, as ${commandFor("update", item)} and ${commandFor("propose", item)} do for a workspace. Then land it again.`,
  );
