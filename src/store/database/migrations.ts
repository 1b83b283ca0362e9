import { AUDIT_LOG } from "./format-1/audit-log.ts";
import { CHANGES } from "./format-1/changes.ts";
import { GATE } from "./format-1/gate.ts";
import { PROJECTS } from "./format-1/projects.ts";
import { PUSHES } from "./format-1/pushes.ts";
import { RELEASES } from "./format-1/releases.ts";
import { RIGS } from "./format-1/rigs.ts";
import { SERVER } from "./format-1/server.ts";
import { SUGGESTIONS } from "./format-1/suggestions.ts";
import { WORKSPACES } from "./format-1/workspaces.ts";
import { OWN_WORK } from "./format-2/own-work.ts";
import { QUEUE } from "./format-2/queue.ts";
import { TARGET_AUDITS } from "./format-2/target-audits.ts";
import { TRIALS } from "./format-2/trials.ts";
import { CONTROLS } from "./format-3/controls.ts";
import { HISTORY } from "./format-3/history.ts";
import { HOOKS } from "./format-3/hooks.ts";
import { STANDING } from "./format-3/standing.ts";
import { AWAITED_CHECKS } from "./format-4/awaited-checks.ts";
import { CALLS } from "./format-4/calls.ts";
import { CHANGE_REQUESTS } from "./format-4/change-requests.ts";
import { PREVIEWS } from "./format-4/previews.ts";
import { REVIEW } from "./format-4/review.ts";

/** Entry N takes a database from format N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  RIGS + SERVER + WORKSPACES + PUSHES + GATE + AUDIT_LOG + PROJECTS + RELEASES + CHANGES + SUGGESTIONS,
  OWN_WORK + TRIALS + QUEUE + TARGET_AUDITS,
  CONTROLS + HISTORY + HOOKS + STANDING,
  AWAITED_CHECKS + CHANGE_REQUESTS + REVIEW + PREVIEWS + CALLS,
];
