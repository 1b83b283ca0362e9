import { requireForge } from "../../forges/open.ts";
import { errorCode, refusal } from "../../host/errors.ts";
import { inQuotes, shellWord } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { fetchTip } from "../../rigs/canonical.ts";
import { gitCommand } from "../../rigs/clone.ts";
import { refuseRedirection } from "../../rigs/destinations.ts";
import { updateWorkspace, type Workspace } from "../../store/repositories/workspaces.ts";
import { committedHead } from "../edit/committed.ts";
import { commandFor } from "../names.ts";
import { examine, sampleOf } from "../own-work/examine.ts";
import { hasLanded } from "../own-work/landed.ts";
import { targetBranches } from "../targets.ts";
import { checkWording, type Wording } from "./description.ts";
import { makeOffer, type Offer, type Offered, withOfferLock } from "./offer.ts";

export interface Proposal extends Offered {
  readonly item: string;
  readonly issue: number | null;
}

function hintsFor({ remote }: Binding, { item, path, branch, issue }: Workspace): Offer["hints"] {
  const pull = gitCommand(path, `pull --no-rebase ${shellWord(remote)} ${shellWord(branch)}`);
  const start = commandFor("start", "NEW_NAME", "--from", item, ...(issue ? ["--issue", String(issue)] : []));
  return {
    moved: `Take those commits in with ${pull}, then run ${commandFor("propose", item)}.`,
    taken: `Give this work another name with ${start}, and propose that.`,
  };
}

/** A forge goes by git's history alone, so it would show, and merge, commits that are no part of the work. */
async function refuseStaleBase(binding: Binding, workspace: Workspace, head: string, tip: string): Promise<void> {
  const { item, target } = workspace;
  const { own } = await examine(binding, sampleOf(workspace, head), tip, "included");
  const isRewritten = own.includes.some(({ left }) => left === "rewritten");
  if (own.leaves.length === 0 && !isRewritten && !(own.isMarked && own.includes.length === 0)) return;
  const message = `${inQuotes(item)} is built on commits that have been squashed, rewritten or taken off ${target}.`;
  throw refusal("needs_restack", message, `Run ${commandFor("update", item)}, then ${commandFor("propose", item)}.`);
}

/** Pushes a workspace's head to its branch on the canonical, and opens or updates that branch's request. */
export async function propose(binding: Binding, workspace: Workspace, wording: Wording): Promise<Proposal> {
  checkWording(wording);
  const { host, git, remote, rig } = binding;
  const { item, path, branch, target, issue = null } = workspace;
  if (rig.hosted) {
    const message = `Slipway hosts the canonical of ${rig.name}, so it has no forge.`;
    throw refusal("no_forge", message, "Run `slipway land`, then offer what has landed with `slipway publish`.");
  }
  const forge = await requireForge(binding);
  await refuseRedirection(binding);
  async function title([first]: readonly string[]): Promise<string> {
    try {
      if (issue) return (await forge.readIssue(issue)).title;
    } catch (error) {
      if (errorCode(error) !== "forge_not_found") throw error;
    }
    return first || item;
  }
  return withOfferLock(binding, branch, async () => {
    const commit = `Commit the work in ${path}, then run ${commandFor("propose", item)}.`;
    const head = await committedHead(binding, workspace, commit);
    const tip = await fetchTip(binding, target);
    if (await hasLanded(binding, sampleOf(workspace, head), tip))
      throw refusal("nothing_to_propose", `The workspace ${inQuotes(item)} has no work that ${target} lacks.`, commit);
    await refuseStaleBase(binding, workspace, head, tip);
    const [targets, hints] = [await targetBranches(binding), hintsFor(binding, workspace)];
    const push = { git, remote, identity: rig.identity, branch, head, target, tip, targets, hints };
    const offered = await makeOffer(binding, { ...push, workspaceId: workspace.id, forge, issue, title }, wording);
    updateWorkspace(host, workspace, { request: offered.request.number });
    return { item, issue, ...offered };
  });
}
