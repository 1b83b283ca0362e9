// What follows a submission's end on the forge. Each step looks before it acts, so all of it is safe to repeat.
import { closedIssues } from "../../forges/closing.ts";
import type { Forge, Request } from "../../forges/forge.ts";
import { contains, resolveCommit } from "../../git/history/history.ts";
import { pushWithLease } from "../../git/remote/push.ts";
import { errorCode } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { headsOf } from "../../store/queue/lineage.ts";
import { lastOfRequest, type Report } from "../../store/queue/reports.ts";
import { branchesOf, isShared, isTarget, whyNot } from "../requests/move-branch.ts";
import { sayWhereItLanded } from "./comment.ts";

/** An empty `to` deletes it. A branch that someone has pushed to meanwhile stays as it is. */
async function setBranch({ git, host, remote }: Binding, branch: string, from: string, to: string): Promise<void> {
  const push = await pushWithLease(git, { remote, branch, from, to });
  const reason = whyNot(push, branch);
  if (push.kind === "refused") host.warn(`The canonical refused to ${to ? "restore" : "delete"} ${branch}: ${reason}`);
}

async function closeIssues(forge: Forge, { title, body }: Request): Promise<void> {
  for (const number of closedIssues(title, body)) {
    try {
      if ((await forge.readIssue(number)).state === "open") await forge.closeIssue(number);
    } catch (error) {
      // The number may be a request's, or nothing's.
      if (errorCode(error) !== "forge_not_found") throw error;
    }
  }
}

/** Takes a request's branch off a commit that was to land, and did not. An update stays: it only adds the target. */
export async function restoreBranch(binding: Binding, forge: Forge, report: Report): Promise<void> {
  const { moves = [] } = report.lineage;
  const unlanded = moves.filter(({ kind }) => kind === "landing").map(({ commit }) => commit);
  if (report.endedAt === null || report.commit !== null || unlanded.length === 0) return;
  // Its replayed commits wait for a new approval. Restored, they would be replayed again, and lose that one too.
  if (report.lineage.hasTurn && report.failure?.code === "request_unapproved") return;
  const last = lastOfRequest(binding.host, report.rigId, report.request);
  if (last && last.id !== report.id && headsOf(last).some((head) => unlanded.includes(head))) return;
  const [{ branch, state }, { tips }] = await Promise.all([forge.readRequest(report.request), branchesOf(binding)]);
  const tip = tips.get(branch);
  if (state === "merged" || !tip || !unlanded.includes(tip)) return;
  const update = moves.findLast(({ kind }) => kind === "update")?.commit;
  await setBranch(binding, branch, tip, (update && (await resolveCommit(binding.git, update))) || report.head);
}

export async function conclude(binding: Binding, forge: Forge, report: Report): Promise<void> {
  if (report.commit === null) return;
  const [request, canonical] = await Promise.all([forge.readRequest(report.request), branchesOf(binding)]);
  const { number, branch } = request;
  // A forge takes a moment to see a push, so the branch itself is asked.
  const tip = request.fromFork ? undefined : canonical.tips.get(branch);
  const head = tip ?? request.head;
  // A workspace may land commits on top of those that it proposed.
  const isWhole =
    request.target === report.target &&
    (headsOf(report).includes(head) || (await contains(binding.git, report.head, head)));
  const { state } = isWhole && request.state === "open" ? await forge.concludeRequest(number, report.commit) : request;
  if (state !== "merged") await sayWhereItLanded(forge, report, isWhole);
  if (!isWhole) return;
  // Deleting a branch closes the requests that come from it or go to it.
  if (tip !== undefined && !(await isTarget(binding, canonical, branch)) && !(await isShared(forge, request)))
    await setBranch(binding, branch, tip, "");
  // As on the forges themselves, only the default branch closes an issue.
  if (report.target === canonical.head) await closeIssues(forge, request);
}
