import { withdraw } from "../../gate/control.ts";
import { checkMayWithdraw } from "../../gate/submissions/submitter.ts";
import { wakeRunner } from "../../runner-client/summon.ts";
import { database } from "../../store/database/database.ts";
import { openSubmissions } from "../../store/queue/submissions.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { namedWorkspace } from "../../workspaces/find.ts";
import { finishWorkspace } from "../../workspaces/finish/finish.ts";
import { finishData } from "../../workspaces/view.ts";
import type { Context } from "../context.ts";

/** All of a workspace's open submissions, or none. */
const withdrawAll = ({ host, submitter }: Context, { id, rigId }: Workspace): number[] =>
  database(host).transaction(() => {
    const open = openSubmissions(host, rigId).filter(({ workspaceId }) => workspaceId === id);
    if (submitter) for (const submission of open) checkMayWithdraw(submitter, submission);
    database(host).afterCommit(() => wakeRunner(host));
    return open.map((submission) => withdraw(host, submission).id);
  });

/** Gives an item up: what it has queued is withdrawn, and its workspace is removed and kept for `restore`. */
export async function abandon(context: Context, { item }: { readonly item?: string }) {
  const [binding, here] = [await context.bind(), await context.here()];
  const workspace = namedWorkspace(binding, item, here);
  const withdrawn: number[] = [];
  const beforeRemoval = (): void => void withdrawn.push(...withdrawAll(context, workspace));
  const kept = await finishWorkspace(binding, workspace, { force: true, here, beforeRemoval });
  return { ...finishData(workspace, kept), withdrawn };
}
