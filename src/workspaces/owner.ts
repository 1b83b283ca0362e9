// A workspace is the agent's whose name it has. One with no name is open to all, and goes to the first that starts it.

import { readStatus } from "../git/checkout/status.ts";
import { gitIn } from "../git/checkout/worktrees.ts";
import { commitsBetween } from "../git/history/work.ts";
import { explain, refusal } from "../host/errors.ts";
import { inQuotes, plural, someOf } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import { openSubmissions } from "../store/queue/submissions.ts";
import type { Workspace } from "../store/repositories/workspaces.ts";
import { worktreeOf } from "./find.ts";
import { commandFor } from "./names.ts";

/** Claude Code's hook records the second name, and its MCP client gives the first unless `--agent` is set. */
const usualName = (agent: string): string => (agent === "claude-code" ? "claude" : agent);

/** For an agent that is no maintainer. */
export function refuseOthers({ item, agent: owner }: Workspace, agent: string): void {
  if (owner === null || usualName(owner) === usualName(agent)) return;
  throw refusal(
    "role_forbids",
    `The workspace ${inQuotes(item)} belongs to the agent ${inQuotes(owner)}. Acting on it as ${inQuotes(agent)} takes the role maintainer.`,
    `Start an item of another name, or ask the operator to hand this one over with ${commandFor("start", item, "--agent", agent)}.`,
  );
}

async function workIn(binding: Binding, workspace: Workspace): Promise<string> {
  const [{ head, changed }, tip] = await Promise.all([
    readStatus(gitIn(binding.git, worktreeOf(binding, workspace))),
    knownTip(binding, workspace.target),
  ]);
  const commits = head ? (await commitsBetween(binding.git, tip ?? workspace.base, head)).length : 0;
  const files = changed.length > 0 ? `uncommitted files: ${someOf(changed)}` : "no uncommitted file";
  return `It has ${plural(commits, "commit")} ahead of ${workspace.target}, and ${files}.`;
}

/** Tells whoever starts an item again what is in there, since another session may still be at work on it. */
export async function warnOfContents(binding: Binding, workspace: Workspace, owner: string | null): Promise<void> {
  const { item, agent, id, rigId } = workspace;
  const whose = owner === null ? "with no agent's name" : `by the agent ${inQuotes(owner)}`;
  const open = openSubmissions(binding.host, rigId).filter(({ workspaceId }) => workspaceId === id);
  const sentences = [
    `${inQuotes(item)} was started before, ${whose}.`,
    await workIn(binding, workspace).catch((error: unknown) => `It cannot be read: ${explain(error).message}`),
    ...open.map((submission) => `Its submission ${submission.id} is ${submission.state}.`),
    ...(agent !== null && agent !== owner ? [`It now belongs to ${inQuotes(agent)}.`] : []),
    "If someone else is at work there, start an item of another name.",
  ];
  binding.host.warn(sentences.join(" "));
}
