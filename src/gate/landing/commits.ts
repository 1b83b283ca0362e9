import { closingPhrases } from "../../forges/closing.ts";
import type { LoggedCommit } from "../../git/history/log.ts";
import { committerOf, writeCommit, writeNextCommit } from "../../git/objects/commits.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { signsLandings } from "../../settings/settings.ts";
import type { Member } from "../../store/queue/landings.ts";
import { submissionById } from "../../store/queue/submissions.ts";
import type { TrialRecord } from "../../store/queue/trials.ts";
import { type Message, messageText, squashedMessage } from "../../workspaces/own-work/messages.ts";
import { ownCommits, type Replayed, replay, writePicks } from "../../workspaces/own-work/replay.ts";
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import { policiesOf } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import { checkFields, type Field, listed } from "./check-trailers.ts";
import { declaredRemovals, REMOVES_ROUTE } from "./route-trailers.ts";

/** What a request adds to the commit that lands it. */
export interface Caption {
  /** One line each. The subject is the title with a link to the request. */
  readonly title: string;
  readonly subject: string;
  readonly closing: readonly string[];
  /** The gate's merge of the target into the request's branch, which the landing's merge must hold. */
  readonly update: string | undefined;
}

export type Captions = (id: number, onto: string, tree: string) => Caption | undefined;

export const adoptsPolicy = (target: Target, candidate: Candidate): boolean =>
  target.policy.kind !== "none" && candidate.oldPolicy === undefined;

/** The candidate may have been formed before the approval. */
function approverOf({ binding }: Target, { guarded, submission }: Candidate): string | undefined {
  const approval = guarded && submissionById(binding.host, submission.id)?.approval;
  if (guarded && !approval) throw new Error("Work that needs approval may not land without it.");
  return approval?.by;
}

/** In a batch only the last commit's tree was tested, so every commit names that tree. */
function trailers(
  target: Target,
  tested: Candidate,
  member: Candidate,
  trial: TrialRecord,
  checks: readonly Field[],
): string[] {
  const { id, item, head, agent, reverts } = member.submission;
  const fields: Field[] = [
    ["Submission", String(id)],
    ["Item", item],
    ["Agent", agent],
    ["Head", head],
    ...member.own.includes.map((parent) => ["Includes", `${parent.head} ${parent.item}`] as const),
    ["Reverts", reverts?.toString()],
    ["Approved-By", approverOf(target, member)],
    ["Regenerated", listed(member.regenerated)],
    ["Tested-Tree", tested.tree],
    ...checks,
    ["Flaky", trial.flaky.join(", ")],
    ["Executor", `${trial.executor} (${trial.confinement})`],
    ["Policy", adoptsPolicy(target, tested) ? "adopted" : member.newPolicy && "changed"],
  ];
  return fields.flatMap(([name, value]) => (value ? [`Slipway-${name}: ${oneLine(value)}`] : []));
}

/** Only the gate's own trailers may stand on the target's first parents, where they are read as its record. */
function withoutGateTrailers({ text, trailers, author }: Message): Message {
  const isGates = (line: string): boolean => /^Slipway-/i.test(line);
  const quoted = `${text}\n\n${trailers.filter(isGates).join("\n")}`.replace(/^(Slipway-[\w-]+:)/gim, "> $1");
  return { text: quoted.trim(), trailers: trailers.filter((line) => !isGates(line)), author };
}

/** A merge commit may declare that a route is removed, and a line of commits has none. So the last declares them all. */
async function withRemovals({ binding, tip }: Target, { parent, own }: Candidate, message: Message): Promise<Message> {
  const removals = await declaredRemovals(binding.git, own.head, [parent?.commit ?? tip, ...own.leaves]);
  return {
    ...message,
    text: message.text.replace(REMOVES_ROUTE, "").trim(),
    trailers: [
      ...removals.map((route) => `Removes-Route: ${oneLine(route)}`),
      ...message.trailers.filter((line) => !line.match(REMOVES_ROUTE)),
    ],
  };
}

/** Adds the closing phrases that a text lacks. */
function withClosing(text: string, phrases: readonly string[]): string {
  const present = closingPhrases(text);
  const missing = closingPhrases(...phrases).filter((phrase) => !present.includes(phrase));
  return `${text}\n\n${missing.join("\n")}`.trim();
}

/** A request's title goes above what its commits say. A list of several has lost their bodies, and what those close. */
function squashOf(commits: readonly LoggedCommit[], title: string, caption: Caption | undefined): Message {
  const message = squashedMessage(commits, caption?.title || title);
  const [first = "", ...rest] = message.text.split("\n");
  const body = first === caption?.title ? rest.join("\n").trim() : message.text;
  const closing = [...commits.map((commit) => commit.message), ...(caption?.closing ?? [])];
  return { ...message, text: withClosing(caption ? `${caption.subject}\n\n${body}`.trim() : message.text, closing) };
}

/** What a squash or a rebase puts on `onto`: at least one commit, since the last bears the trailers. */
async function lineOf(
  target: Target,
  member: Candidate,
  style: "squash" | "rebase",
  onto: string,
  title: string,
  caption: Caption | undefined,
): Promise<Replayed[]> {
  const { binding } = target;
  const { own, tree, regenerated } = member;
  const replayed =
    style === "rebase" ? (member.picks ?? (await replay(binding, own, { onto, tree, title, regenerated }))) : [];
  const { message, ...last } = replayed.at(-1) ?? {
    tree,
    message: squashOf(await ownCommits(binding.git, own), title, caption),
  };
  const { text, ...rest } = await withRemovals(target, member, message);
  return [...replayed.slice(0, -1), { ...last, message: { ...rest, text: text || title } }].map((pick) => ({
    ...pick,
    message: withoutGateTrailers(pick.message),
  }));
}

/** Writes each submission's commits on the target's tip. The last has the tested tree. */
export async function writeLandingCommits(
  target: Target,
  tested: Candidate,
  trial: TrialRecord,
  captions?: Captions,
): Promise<Member[]> {
  const { git, config, host } = target.binding;
  const style = policiesOf(tested)[0]?.style ?? "merge";
  const committer = committerOf(config);
  const signed = await signsLandings(host);
  const checks = checkFields(host, tested, trial);
  const written: Member[] = [];
  for (const member of membersOfCandidate(tested)) {
    const { submission, tree, own, picks, regenerated } = member;
    const onto = written.at(-1)?.commit ?? target.tip;
    const title = `Land ${clip(oneLine(submission.item), 120)}`;
    const caption = captions?.(submission.id, onto, tree);
    const record = trailers(target, tested, member, trial, checks);
    let commit: string;
    if (style === "merge") {
      const head = picks ? await writePicks(git, picks, onto, committer, signed) : (caption?.update ?? submission.head);
      const words = { text: caption ? withClosing(caption.subject, caption.closing) : title, trailers: [] };
      const message = messageText({ ...withoutGateTrailers(words), trailers: record });
      const merge = { tree, parents: [onto, head], message, author: committer, signed };
      commit = await (written.length > 0 ? writeNextCommit(git, merge, host.paths.scratch) : writeCommit(git, merge));
    } else {
      const line = await lineOf(target, member, style, onto, title, caption);
      const { message, ...last } = line.pop() as Replayed;
      // Nothing else in the history says where its commits begin.
      if (style === "rebase") record.push(`Slipway-Onto: ${onto}`);
      line.push({ ...last, message: { ...message, trailers: [...message.trailers, ...record] } });
      commit = await writePicks(git, line, onto, committer, signed);
    }
    const includes = own.includes.map(({ workspaceId, item, head }) => ({ workspaceId, item, head }));
    written.push({
      id: submission.id,
      commit,
      ...(includes.length > 0 && { includes }),
      ...(regenerated.length > 0 && { regenerated }),
    });
  }
  return written;
}
