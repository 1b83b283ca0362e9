import { setTimeout as sleep } from "node:timers/promises";
import { fault, refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { MINUTE } from "../host/values/duration.ts";
import { runnerLog, runnerPid, summonRunner, wakeRunner } from "../runner-client/summon.ts";
import { hasConductor, openChanges } from "../store/apps/changes.ts";
import { database, hasDatabase } from "../store/database/database.ts";
import { updateRunner } from "../store/processes/runner.ts";
import { recordApproval } from "../store/queue/controls.ts";
import { acceptDifferences, forgiveRewinds, unsettledLandings } from "../store/queue/landings.ts";
import { resumeHeld } from "../store/queue/line.ts";
import { countOpen, moveSubmission, type Submission, submissionById } from "../store/queue/submissions.ts";
import { type Rig, updateRig } from "../store/repositories/rigs.ts";
import { doubtRedness } from "../store/repositories/tips.ts";

export const isBeingPushed = (host: Host, { id, rigId, target }: Submission): boolean =>
  unsettledLandings(host, rigId, target)
    .filter(({ state }) => state === "pushing")
    .flatMap(({ members }) => members)
    .some((member) => member.id === id);

/** `force` gives up on a push whose outcome cannot be learnt, as when the canonical is gone for good. */
export function withdraw(host: Host, submission: Submission, force = false): Submission {
  const { id } = submission;
  const withdrawn = database(host).transaction(() => {
    if (!force && isBeingPushed(host, submission)) {
      const message = `Submission ${id} is being pushed, or was, and the canonical has not said whether it arrived.`;
      throw refusal(
        "being_pushed",
        message,
        `Run \`slipway wait ${id}\`. If the canonical is gone for good, add \`--force\`.`,
      );
    }
    moveSubmission(host, id, { state: "withdrawn" });
    return submissionById(host, id) as Submission;
  });
  if (withdrawn.state !== "withdrawn") {
    const hint =
      withdrawn.state === "landed" ? `To undo it, run \`slipway revert ${id}\`.` : "Nothing is left to withdraw.";
    throw refusal("already_ended", `Submission ${id} has already ended: ${withdrawn.state}.`, hint);
  }
  const endsChange = openChanges(host).some(({ stoppedFor, submissionId }) => stoppedFor && submissionId === id);
  if (withdrawn.request === null && !endsChange) wakeRunner(host);
  else summonRunner(host);
  return withdrawn;
}

/** Changes a submission that is still to land, and has the runner look at it. */
export function whileOpen(host: Host, { id }: Submission, change: (open: Submission) => void): Submission {
  const changed = database(host).transaction(() => {
    const submission = submissionById(host, id) as Submission;
    const hint = "`slipway status` shows those that wait to land.";
    if (submission.kind !== "land") throw refusal("usage", `Number ${id} is a check, which lands nothing.`, hint);
    if (submission.endedAt !== null) {
      const { state, lineage } = submission;
      const newer = lineage.replacedBy && `Submission ${lineage.replacedBy} has a newer head. Look at that one.`;
      throw refusal("already_ended", `Submission ${id} has already ended: ${state}.`, newer || hint);
    }
    change(submission);
    return submissionById(host, id) as Submission;
  });
  summonRunner(host);
  return changed;
}

/** It may come before the hold. The first approval stands. */
export const approve = (host: Host, submission: Submission, by: string): Submission =>
  whileOpen(host, submission, (open) => {
    if (!open.approval) recordApproval(host, open, { by, at: new Date().toISOString() });
  });

export function pause(host: Host, rig: Rig): void {
  updateRig(host, rig.id, { paused: true });
  wakeRunner(host);
}

/** Ends a pause and clears every hold but those for approval. Returns how many submissions were held. */
export function resume(host: Host, rig: Rig): number {
  const released = database(host).transaction(() => {
    updateRig(host, rig.id, { paused: false });
    forgiveRewinds(host, rig.id);
    acceptDifferences(host, rig.id);
    doubtRedness(host, rig.id);
    return resumeHeld(host, rig.id);
  });
  if (countOpen(host, rig.id) > 0) summonRunner(host);
  return released;
}

/** Ends the home's runner and conductors, and returns the runner's process id. Submissions and changes stay open. */
export async function stopRunner(host: Host): Promise<number | undefined> {
  if (!hasDatabase(host)) return undefined;
  const pid = runnerPid(host);
  const deadline = performance.now() + MINUTE;
  do {
    // Written each time, since any command that needs the runner clears it.
    updateRunner(host, { stoppedAt: Date.now() });
    if (runnerPid(host) === undefined && !openChanges(host).some((change) => hasConductor(host, change))) return pid;
    wakeRunner(host);
    await sleep(20);
  } while (performance.now() < deadline);
  const message = `The runner, process ${pid}, is still busy after a minute; see ${runnerLog(host)}.`;
  throw fault("runner_busy", message, `Run \`slipway stop\` again, or \`kill -9 ${pid}\`, which loses nothing.`);
}
