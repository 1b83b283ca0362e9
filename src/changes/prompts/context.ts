// The context compiler: a task's prompt, as a pure function of what is known about it.

import { clip, oneLine } from "../../host/values/text.ts";
import type { Failure } from "../../store/queue/submissions.ts";
import { BOOTSTRAP_KEY, PLAN_LIMITS, type PlannedTask } from "../planning/plan.ts";
import {
  conventionsSection,
  goalSection,
  listSection,
  needsBootstrap,
  outermostFirst,
  PROMPT_BUDGET,
  type Setting,
  section,
} from "./parts.ts";
import { repositorySections } from "./repository.ts";
import type { Elastic } from "./share.ts";

/** In the workspace's root, one route a line: `GET /api/x`. Slipway turns them into trailers, and commits no such file. */
export const REMOVED_ROUTES_FILE = ".slipway-removed-routes";

type Named = Pick<PlannedTask, "key" | "title">;

export interface TaskContext extends Setting {
  readonly task: Omit<PlannedTask, "dependsOn">;
  /** The tasks that it depends on, with the paths that each changed. */
  readonly dependencies: readonly (Named & { readonly paths: readonly string[] })[];
  /** The plan's remaining tasks, whose work this agent should leave alone. */
  readonly others?: readonly Named[];
  readonly checks: readonly { readonly name: string; readonly run: string }[];
  /** The card of the last attempt, for a repair. With `paths`, those files hold conflict markers. */
  readonly failure?: Pick<Failure, "check" | "summary" | "paths"> | null;
}

const INSTRUCTIONS = `You have one task of a larger goal. The current folder is your own copy of the repository.
Do the task by editing files here, and do no more than the task. Nobody can answer questions.
Do not commit, push or switch branches: Slipway commits what you leave, then runs the checks.
Only your diff and the checks count, not what you say. An empty diff fails. Never weaken a check or a test to pass it.
`;

const ROUTE_RULE = `Since you do not commit, declare each route that you remove on a line of the file ${REMOVED_ROUTES_FILE},
as in: GET /api/x. Slipway writes the trailers.
`;

const CARD_BYTES = 4096;

const nameOf = ({ key, title }: Named): string => clip(oneLine(`${key}: ${title}`), 2 * PLAN_LIMITS.titleBytes);

function taskSection(context: TaskContext): string {
  const { task } = context;
  const bootstraps = needsBootstrap(context) && task.key.toLowerCase() === BOOTSTRAP_KEY;
  const lines = [
    `${nameOf(task)} (${task.kind})`,
    clip(task.objective, PLAN_LIMITS.objectiveBytes),
    ...(bootstraps ? ["There is no app yet. This task bootstraps it, with every file that the conventions name."] : []),
  ];
  return section("Your task", lines.join("\n"));
}

function failureSection({ failure }: TaskContext): string {
  if (!failure) return "";
  const order =
    failure.paths.length > 0
      ? "Other work landed first, and Slipway has merged it in. Resolve every conflict marker, keeping what both sides meant."
      : `Your last attempt failed${failure.check ? ` the check ${clip(oneLine(failure.check), 200)}` : ""}. What it left is still here. Fix the cause.`;
  return section("Repair", `${order}\n${clip(failure.summary, CARD_BYTES)}`);
}

function listsOf(context: TaskContext): Elastic[] {
  const { failure, checks, dependencies, others = [] } = context;
  const list = (heading: string, items: readonly string[]): Elastic[] =>
    items.length > 0 ? [{ write: (bytes) => listSection(heading, items, bytes) }] : [];
  return [
    ...list("Files in conflict", failure?.paths ?? []),
    ...list(
      "Checks that your work must pass",
      checks.map(({ name, run }) => `${name}: ${run}`),
    ),
    ...dependencies
      .slice(0, PLAN_LIMITS.tasks)
      .flatMap((done) => list(`Already changed by ${nameOf(done)}`, outermostFirst(done.paths))),
    ...list("Tasks of other agents, not yours", others.map(nameOf)),
  ];
}

/** At most `PROMPT_BUDGET` bytes. The goal, the task, the conventions and the card stay whole, and the rest is cut to fit. */
export function compilePrompt(context: TaskContext): string {
  const fixed = [
    `${INSTRUCTIONS}${context.isProject ? ROUTE_RULE : ""}\n`,
    goalSection(context),
    taskSection(context),
    conventionsSection(context),
    failureSection(context),
  ].join("");
  return fixed + repositorySections(context, PROMPT_BUDGET - Buffer.byteLength(fixed), { others: listsOf(context) });
}
