import { type ForgePause, forgePause } from "../forges/budget.ts";
import type { Host } from "../host/host.ts";
import { namingRig } from "../rigs/naming-rig.ts";
import { mayLackAccess } from "../runner-client/access.ts";
import { silenceIn } from "../runner-client/silences.ts";
import { offerAccess, runnerPid, summonForHooks, summonRunner } from "../runner-client/summon.ts";
import { dueChanges } from "../store/apps/changes.ts";
import { owesRelease } from "../store/apps/releases.ts";
import { runnerRecord } from "../store/processes/runner.ts";
import { awaitsApproval, lastEnded, openSubmissions, type Submission } from "../store/queue/submissions.ts";
import { trialById } from "../store/queue/trials.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { tipOf } from "../store/repositories/tips.ts";
import { type RedView, redView } from "./red-target.ts";
import { type ReportsBehind, reportsBehind } from "./reports/behind.ts";
import { briefViewOf, type SubmissionView } from "./submissions/view.ts";
import { type AuditView, auditView, isAuditDue } from "./target-audit/standing.ts";

/** What `status`, the API and the dashboard all say of a rig's gate. */
export interface GateSummary {
  readonly rig: string;
  readonly branch: string;
  /** Of the branch, when the canonical was last asked. */
  readonly tip: string;
  readonly generation: number;
  readonly paused: boolean;
  /** By `slipway stop`, and no command has needed the runner since. */
  readonly stopped: boolean;
  readonly runner: { readonly pid: number } | null;
  readonly reportsBehind: ReportsBehind | null;
  readonly forgePause: ForgePause | null;
  readonly audit: AuditView | null;
  readonly red: RedView | null;
}

/** `step` is what is running for it, or awaited. */
export type StatusRow = SubmissionView & { readonly step: string | null };

export interface GateStatus extends GateSummary {
  /** The open ones and the last that ended, oldest first. */
  readonly submissions: readonly StatusRow[];
}

/** Starts a runner in place of one that was killed with work left, or for an audit that is due. */
export function reviveRunner(host: Host, rig: Rig): void {
  if (runnerPid(host) !== undefined || runnerRecord(host).stoppedAt !== null) return;
  // Even during a pause, only a runner can put back in line what the last one was testing.
  const hasQueue = openSubmissions(host, rig.id).some(
    (open) => open.state === "testing" || (!rig.paused && open.kind === "land" && !awaitsApproval(open)),
  );
  const hasChange = dueChanges(host).some(({ rigId }) => rigId === rig.id);
  if (
    hasQueue ||
    hasChange ||
    owesRelease(host, rig.id) ||
    reportsBehind(host, rig.id) !== null ||
    isAuditDue(host, rig)
  )
    summonRunner(host);
  else summonForHooks(host);
}

export function gateSummary(host: Host, rig: Rig): GateSummary {
  const behind = reportsBehind(host, rig.id);
  reviveRunner(host, rig);
  const pid = runnerPid(host);
  const red = redView(host, rig);
  const { name, branch, generation, paused } = rig;
  return {
    rig: name,
    branch,
    tip: tipOf(host, rig.id)?.commit ?? rig.head,
    generation,
    paused,
    stopped: runnerRecord(host).stoppedAt !== null,
    runner: pid === undefined ? null : { pid },
    reportsBehind: behind,
    forgePause: forgePause(host, rig.url),
    audit: auditView(host, rig),
    red: red && { ...red, hint: namingRig(red.hint, name) },
  };
}

export function statusRows(host: Host, rig: Rig, submissions: readonly Submission[]): StatusRow[] {
  const silence = silenceIn(host, rig);
  return submissions.map((submission) => {
    const trial =
      submission.state === "testing" && submission.trialId ? trialById(host, submission.trialId) : undefined;
    const awaited = submission.state === "queued" && submission.awaiting ? `waiting for ${submission.awaiting}` : null;
    const isMoving = submission.state === "queued" || submission.state === "testing";
    const running = trial?.endedAt === null ? trial.step : null;
    return { ...briefViewOf(host, submission), step: running ?? (isMoving ? silence : null) ?? trial?.step ?? awaited };
  });
}

export function gateStatus(host: Host, rig: Rig, ended: number): GateStatus {
  const open = openSubmissions(host, rig.id).filter(({ kind }) => kind === "land");
  const summary = gateSummary(host, rig);
  if (summary.reportsBehind?.reason || open.some(({ failure }) => mayLackAccess(failure?.code))) offerAccess(host);
  // One that ends between the two reads is in both.
  const byId = new Map([...open, ...lastEnded(host, rig.id, ended)].map((submission) => [submission.id, submission]));
  const inOrder = [...byId.values()].sort((a, b) => a.id - b.id);
  return { ...summary, submissions: statusRows(host, rig, inOrder) };
}
