import { readStatus } from "../../git/checkout/status.ts";
import { gitDirOf, gitIn } from "../../git/checkout/worktrees.ts";
import { refusal } from "../../host/errors.ts";
import { readText } from "../../host/files/files.ts";
import { inQuotes, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";

/** The head of a workspace whose work is all committed. `hint` is the way out for one whose work is not. */
export async function committedHead(binding: Binding, workspace: Workspace, hint: string): Promise<string> {
  const worktree = worktreeOf(binding, workspace);
  const { head, changed } = await readStatus(gitIn(binding.git, worktree));
  if (!head) throw refusal("no_commit", `${workspace.path} has no commit yet.`, "Commit the work first.");
  const isUnfinished = ["MERGE_HEAD", "rebase-merge/onto", "rebase-apply/onto"].some((name) =>
    readText(`${gitDirOf(worktree)}/${name}`),
  );
  if (changed.length === 0 && !isUnfinished) return head;
  const what = changed.length > 0 ? `uncommitted changes: ${someOf(changed)}` : "an unfinished merge or rebase";
  throw refusal("dirty_workspace", `The workspace ${inQuotes(workspace.item)} has ${what}.`, hint);
}
