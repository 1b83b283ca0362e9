// The failure cards that are particular to changes.

import type { Request } from "../forges/forge.ts";
import type { ErrorCode } from "../host/error-codes.ts";
import { formatDuration } from "../host/values/duration.ts";
import { plural, someOf } from "../host/values/text.ts";
import type { Change, Task } from "../store/apps/changes.ts";
import type { Failure } from "../store/queue/submissions.ts";

const card = (code: ErrorCode, summary: string, hint: string, paths: readonly string[] = []): Failure => ({
  check: null,
  summary,
  paths,
  code,
  hint,
});

const retryHint = ({ id }: Pick<Change, "id">): string => `\`slipway change --retry ${id}\` goes on from here.`;

export const emptyDiff = (lastWords: string): Failure =>
  card(
    "empty_diff",
    `The diff is empty: the agent changed no file.${lastWords && ` Its output ends:\n${lastWords}`}`,
    "Do the task by editing the files.",
  );

export const markersLeft = (paths: readonly string[]): Failure =>
  card(
    "conflict_markers",
    `Conflict markers are left in: ${someOf(paths)}.`,
    "Resolve each conflict, and delete its marker lines.",
    paths,
  );

export const unfitFile = (words: string): Failure =>
  card(
    "unfit_file",
    `A file cannot be committed. Rename it, delete it or make it readable.\n${words}`,
    "Mend that file.",
  );

/** The gate's hints name commands, which are Slipway's business here and not the agent's. */
export const fromGate = (failure: Failure): Failure => ({
  ...failure,
  hint:
    failure.code === "conflict" ? "Resolve the conflict markers in those files." : "Edit the files so that it passes.",
});

export const withConflicts = (failure: Failure, paths: readonly string[]): Failure => ({
  ...failure,
  paths,
  hint: "Newer work was merged in. Resolve the conflict markers in those files, and keep what both sides meant.",
});

export function taskFailed(change: Change, task: Task): Failure {
  const failure = task.failure as Failure;
  const what = task.isFinal ? `The change could not land on ${change.target}` : `Task ${task.key} failed`;
  const look = `\`slipway change --diff ${change.id} --task ${task.key}\` shows its work.`;
  return {
    ...failure,
    summary: `${what} after ${plural(task.attempts, "agent call")}.\n${failure.summary}`,
    hint: failure.code === "empty_diff" ? retryHint(change) : `${look} ${retryHint(change)}`,
  };
}

export const nothingLeft = (): Failure =>
  card("empty_diff", "The tasks undo each other, so the change's diff is empty.", "Give a clearer goal.");

/** For what was nobody's work: the host, the canonical or the target. */
export const notBlamed = (change: Change, failure: Failure): Failure => ({
  ...failure,
  hint: `${failure.code === "target_red" ? `Land a fix on ${change.target}, or leave it to the agent.` : failure.hint} ${retryHint(change)}`,
});

export const withdrawn = (id: number): Failure =>
  card("withdrawn", `Submission ${id} was withdrawn.`, "Nothing is lost.");

export const conflictsWithTarget = ({ target }: Change, paths: readonly string[]): Failure =>
  card(
    "conflict",
    `It conflicts with ${target} in ${plural(paths.length, "file")}.`,
    "Keep what both sides meant.",
    paths,
  );

export const requestEnded = (change: Change, { number, state }: Request): Failure =>
  card(
    state === "merged" ? "request_merged" : "request_closed",
    state === "merged"
      ? `Request ${number} was merged, but ${change.target} does not have the change's work.`
      : `Request ${number} was closed, and its work is not on ${change.target}.`,
    `\`slipway change --retry ${change.id}\` opens another${state === "merged" ? "" : ", unless you reopen this one first"}.`,
  );

export const outOfCalls = (limit: number): Failure =>
  card(
    "call_limit",
    `The change has used its ${plural(limit, "agent call")}.`,
    "`agent_calls` under [changes] in config.toml sets the limit.",
  );

export const outOfTime = (limitMs: number): Failure =>
  card(
    "time_limit",
    `The change did not end within ${formatDuration(limitMs)}.`,
    "`timeout` under [changes] in config.toml sets the limit.",
  );

export const conductorFailed = (log: string): Failure =>
  card("conductor_failed", `The process that drives the change keeps exiting; see ${log}.`, "Run `slipway doctor`.");
