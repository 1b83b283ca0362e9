// A revert is a commit on top of the landing that it undoes. From there it goes through the gate like any other work.
import { policyOf } from "../../checks/policy/policy-of.ts";
import { siteOf } from "../../forges/site.ts";
import { contains, resolveCommit, treeOf } from "../../git/history/history.ts";
import { committerOf, writeCommit } from "../../git/objects/commits.ts";
import { type Merge, mergeCommits } from "../../git/objects/merge.ts";
import { refusal, type SlipwayError } from "../../host/errors.ts";
import { clip, inQuotes, oneLine, shortSha, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { signsLandings } from "../../settings/settings.ts";
import { type Priority, type Submission, submissionById } from "../../store/queue/submissions.ts";
import { before, type Landed } from "../../workspaces/own-work/earlier-landings.ts";
import { type Span, spanOf } from "../history/span.ts";
import { startFrom } from "./failure.ts";
import { submitSource } from "./submit.ts";

function requireLanded(submission: Submission): asserts submission is Landed {
  const { id, state, commit, endedAt } = submission;
  if (state === "landed" && commit !== null) return;
  const hint = endedAt === null ? `\`slipway withdraw ${id}\` takes it out of the queue.` : "There is nothing to undo.";
  throw refusal("not_landed", `Submission ${id} has not landed: it is ${state}.`, hint);
}

const alreadyOut = ({ id, target }: Landed, by?: number): SlipwayError =>
  by === undefined
    ? refusal("already_reverted", `${target} no longer has what submission ${id} changed.`, "There is nothing to undo.")
    : refusal(
        "already_reverted",
        `Submission ${by} has reverted submission ${id} already.`,
        `To bring the work back, run \`slipway revert ${by}\`.`,
      );

/** An item that landed inside another's submission has only a part of that commit. */
async function changeOf(binding: Binding, landing: Landed): Promise<Pick<Span, "from" | "to">> {
  const { id, commit, landedOn, lineage } = landing;
  if (lineage.includedIn) return spanOf(binding, landing);
  const policy = landedOn === null ? await policyOf(binding, before(landing)) : undefined;
  if (policy?.kind === "valid" && policy.policy.style === "rebase") {
    const message = `Where the commits of submission ${id} begin was lost with a damaged database. The last is ${shortSha(commit)}.`;
    throw refusal("record_lost", message, "Undo them with `git revert` in a workspace, and land that.");
  }
  return { from: before(landing), to: commit };
}

async function undo(binding: Binding, landing: Landed, ours: string): Promise<Merge> {
  const { from, to } = await changeOf(binding, landing);
  return mergeCommits(binding.git, { ours, theirs: from, bases: [to], scratch: binding.host.paths.scratch });
}

async function requireOnTarget(binding: Binding, landing: Landed): Promise<void> {
  const { git, host } = binding;
  const revert = submissionById(host, landing.revertedBy ?? 0);
  if (revert && revert.revertedBy === null) throw alreadyOut(landing, revert.id);
  const tip = await latestTip(binding, landing.target);
  if (!(await resolveCommit(git, landing.commit)) || !(await contains(git, tip, landing.commit))) {
    const message = `A force push has taken ${shortSha(landing.commit)}, the commit of submission ${landing.id}, off ${landing.target}.`;
    throw refusal("not_landed", message, "If a copy of it is still there, undo that with `git revert` in a workspace.");
  }
  const merge = await undo(binding, landing, tip);
  if (merge.kind === "clean" && merge.tree === (await treeOf(git, tip))) throw alreadyOut(landing);
}

async function writeRevert(binding: Binding, landing: Landed): Promise<string> {
  const { id, item, commit, lineage } = landing;
  const merge = await undo(binding, landing, commit);
  if (merge.kind === "conflict") {
    const message = `${inQuotes(item)} landed inside submission ${lineage.includedIn}, which builds on it in: ${someOf(merge.paths)}.`;
    throw refusal("conflict", message, `Take both out with \`slipway revert ${lineage.includedIn}\`.`);
  }
  const message = `Revert "${clip(oneLine(item), 120)}" (submission ${id})\n\nThis reverts commit ${commit}.`;
  return writeCommit(binding.git, {
    tree: merge.tree,
    parents: [commit],
    message,
    author: committerOf(binding.config),
    signed: await signsLandings(binding.host),
  });
}

export async function submitRevert(binding: Binding, landing: Submission, priority?: Priority): Promise<Submission> {
  requireLanded(landing);
  await requireOnTarget(binding, landing);
  const { id, target, includes } = landing;
  const source = { item: `revert-${id}`, head: await writeRevert(binding, landing) };
  if ((await siteOf(binding))?.landing === "merge") {
    const message = 'This forge is set to `landing = "merge"`, which lands only requests.';
    const hint = `Run ${startFrom({ ...source, target, lineage: { isAside: target !== binding.rig.branch } })}, which holds the revert, then propose and land that.`;
    throw refusal("request_required", message, hint);
  }
  if (includes.length > 0)
    binding.host.warn(`This also takes out ${someOf(includes.map(inQuotes))}, which it included.`);
  return submitSource(binding, source, { kind: "land", into: target, priority, reverts: id });
}
