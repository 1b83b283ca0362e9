import type { CommitStatus, Forge } from "../../forges/forge.ts";
import { errorCode } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { hasNewerOfHead, type Report, reportById, updateReport } from "../../store/queue/reports.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { maskOf } from "./mask.ts";
import { statusOf } from "./wording.ts";

/** The last call in line for each head. Only the runner posts statuses, so one process's line is the only one. */
const lines = new Map<string, Promise<void>>();

/** One call for a head at a time, given the row as it is by then, so that no stale status overtakes a later one. */
function inTurn({ host }: Binding, { id, head }: Submission, call: (report: Report) => Promise<void>): Promise<void> {
  const start = async (): Promise<void> => {
    const report = reportById(host, id);
    if (report) await call(report);
  };
  const turn = (lines.get(head) ?? Promise.resolve()).then(start, start).finally(() => {
    if (lines.get(head) === turn) lines.delete(head);
  });
  lines.set(head, turn);
  return turn;
}

/** The request may be at the gate's last move of its branch. That push may also never have arrived. */
async function setOnHeads(forge: Forge, { head, lineage }: Report, status: CommitStatus): Promise<void> {
  await forge.setStatus(head, status);
  const moved = lineage.moves?.at(-1)?.commit;
  try {
    if (moved) await forge.setStatus(moved, status);
  } catch (error) {
    if (errorCode(error) === "forge_unreachable") throw error;
  }
}

export function postStatus(binding: Binding, forge: Forge, submission: Submission): Promise<void> {
  const { host } = binding;
  return inTurn(binding, submission, async (report) => {
    const { id, news, told, toldStatus } = report;
    // A push may be relying on the success. Only a new hold or an ending shows that none is.
    const keepsSuccess = toldStatus === "passed" && (news === "queued" || news === told);
    if (keepsSuccess || toldStatus === news || hasNewerOfHead(host, report)) return;
    await setOnHeads(forge, report, statusOf(report, maskOf(binding)));
    updateReport(host, id, { toldStatus: news });
  });
}

export function postPass(binding: Binding, forge: Forge, submission: Submission): Promise<void> {
  return inTurn(binding, submission, async (report) => {
    if (report.endedAt !== null) return;
    // Recorded first: a call whose reply is lost may still have set the status.
    updateReport(binding.host, report.id, { toldStatus: "passed", told: report.news });
    await setOnHeads(forge, report, statusOf({ ...report, news: "passed" }, maskOf(binding)));
  });
}
