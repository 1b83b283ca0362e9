// A submission's own work, as it was submitted. Asking `ownWork` again would answer for today's target, which may
// have that work or a later version of it.
import { readGraph } from "../../git/history/graph.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { refusal } from "../../host/errors.ts";
import { shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import { landedAmong, type Submission, submissionById } from "../../store/queue/submissions.ts";
import { trialById } from "../../store/queue/trials.ts";
import { mergedBases } from "../../workspaces/own-work/base.ts";
import { before } from "../../workspaces/own-work/earlier-landings.ts";
import { cutAt } from "../../workspaces/own-work/own-work.ts";

export interface Span {
  /** A commit or a tree. */
  readonly from: string;
  readonly to: string;
  /** Children first. */
  readonly commits: readonly string[];
}

const hasAll = async ({ git }: Binding, commits: readonly string[]): Promise<boolean> =>
  !(await Promise.all(commits.map((commit) => resolveCommit(git, commit)))).includes(undefined);

/** For a submission with no record of its bases: an included item, or one from before they were recorded. */
async function tipAtTheTime(binding: Binding, submission: Submission): Promise<string[]> {
  const { commit, trialId, target } = submission;
  const tried = trialId === null ? undefined : trialById(binding.host, trialId)?.base;
  const tip = commit ? before({ ...submission, commit }) : (tried ?? (await knownTip(binding, target)));
  return tip ? [tip] : [];
}

async function asSubmitted(binding: Binding, submission: Submission): Promise<Span | undefined> {
  const { git, host } = binding;
  const { id, rigId, target, head, lineage, createdAt } = submission;
  const floor = lineage.bases ?? (await tipAtTheTime(binding, submission));
  if (!(await hasAll(binding, [head, ...floor]))) return undefined;
  const graph = await readGraph(git, head, floor);
  const { parents = [] } = (lineage.includedIn && submissionById(host, lineage.includedIn)?.lineage) || lineage;
  // Recorded bases have accounted for the landings before them, some of which are meant to land again.
  const landedAhead = landedAmong(host, rigId, target, graph.keys()).filter(
    (other) => other.id < id && (!lineage.bases || (other.endedAt ?? 0) > createdAt),
  );
  // Whoever approves it must see all that lands with it.
  const apart = parents.filter(({ item }) => !submission.includes.includes(item));
  const stops = [...apart, ...landedAhead].map((other) => other.head).filter((stop) => stop !== head);
  const { commits, bases } = cutAt(graph, head, stops);
  const from =
    (await mergedBases(binding, [...new Set([...(lineage.bases ?? []), ...bases])])) ??
    (await git.run(["mktree"], { input: "" }));
  return { from, to: head, commits: commits.map((commit) => commit.id) };
}

/** The rig keeps no head after a squash or a rebase, but the target has what that made of it. */
async function asLanded(binding: Binding, { commit, ...rest }: Submission): Promise<Span | undefined> {
  if (!commit || rest.lineage.includedIn) return undefined;
  const from = before({ ...rest, commit });
  if (!(await hasAll(binding, [from, commit]))) return undefined;
  return { from, to: commit, commits: [...(await readGraph(binding.git, commit, from)).keys()] };
}

export async function spanOf(binding: Binding, submission: Submission): Promise<Span> {
  const submitted = await asSubmitted(binding, submission);
  const span = submitted?.commits.length ? submitted : ((await asLanded(binding, submission)) ?? submitted);
  if (span) return span;
  const { id, head, lineage } = submission;
  const message = `The rig no longer has the commits of submission ${id}, whose head was ${shortSha(head)}.`;
  const hint = lineage.includedIn
    ? `It landed within submission ${lineage.includedIn}, so look at that one's commit on the target.`
    : "Work that did not land is kept for 7 days. Look in its workspace, or in the clone that it came from.";
  throw refusal("commit_gone", message, hint);
}
