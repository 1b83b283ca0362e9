// What a change's request needs next. It only reads, so the runner and a conductor may both ask.
import { ForgePaused } from "../../forges/errors.ts";
import type { Forge, Request } from "../../forges/forge.ts";
import { type Site, siteOf } from "../../forges/site.ts";
import { submittedAs } from "../../gate/requests/admit.ts";
import { awaitedChecks, awaitedPause } from "../../gate/requests/cards.ts";
import { contains, resolveCommit } from "../../git/history/history.ts";
import { commitsIn } from "../../git/history/log.ts";
import { mergeCommits } from "../../git/objects/merge.ts";
import { fetchCommit } from "../../git/remote/fetch.ts";
import { ignore } from "../../host/debug.ts";
import { errorCode } from "../../host/errors.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { askTip, fetchTip, UNREACHABLE } from "../../rigs/canonical.ts";
import type { Change, Offer } from "../../store/apps/changes.ts";
import { lastOfRequest } from "../../store/queue/reports.ts";
import { awaitsApproval, isUndecided, type Submission } from "../../store/queue/submissions.ts";
import { hasSameChanges } from "../../workspaces/own-work/landed.ts";
import { headsUnder } from "../../workspaces/requests/gate-moves.ts";
import { itemOf } from "../submissions.ts";
import { wayToLand } from "./route.ts";

/** How many of the target's last commits are searched for one that the forge does not name. */
const SEARCHED = 20;

export const THE_GATE = "the gate";
const NO_ANSWER = "the forge to answer";

const isOutage = (code: string | undefined): boolean => code === UNREACHABLE || code === "forge_unreachable";

/** What to wait for after an error. `null` for one that time will not mend. */
export function waitAfter(error: unknown): string | null {
  if (error instanceof ForgePaused) return awaitedPause(error.pause);
  return isOutage(errorCode(error)) ? NO_ANSWER : null;
}

/** What a request's submission waits for. `null` once it has ended, or is held for more than an outage. */
export function waitAtGate({ state, failure, awaiting }: Submission): string | null {
  if (state === "held") return isOutage(failure?.code) ? NO_ANSWER : null;
  return isUndecided(state) ? (awaiting ?? THE_GATE) : null;
}

export type Standing = { readonly request: Request } & (
  | { readonly kind: "waiting"; readonly words: string }
  | { readonly kind: "ready"; readonly way: Site["landing"] }
  | { readonly kind: "conflict"; readonly paths: readonly string[] }
  /** `commit` is the one with which the target has the work, if it has. */
  | { readonly kind: "ended"; readonly commit: string | undefined }
);

const quoted = (text: string): string => clip(oneLine(text), 300).replace(/\.$/, "");

/** The forge's word is not enough: it may have merged another head, or into another branch. */
export async function arrivalOf(binding: Binding, change: Change, head: string, request: Request) {
  const { git, remote } = binding;
  const tip = await fetchTip(binding, change.target);
  if (!(await resolveCommit(git, request.head)))
    await fetchCommit(git, remote, request.head).catch(ignore("a forge may drop the head of a request that has ended"));
  // A reviewer may have added to the work before it was squashed. Only a merge says that this was meant to land.
  const isExtended =
    request.state === "merged" && (await resolveCommit(git, request.head)) && (await contains(git, request.head, head));
  const hasWork = async (commit: string): Promise<boolean> =>
    (await hasSameChanges(binding, head, commit)) ||
    Boolean(isExtended && (await hasSameChanges(binding, request.head, commit)));
  const { mergeCommit } = request;
  if (mergeCommit && (await contains(git, tip, mergeCommit)) && (await hasWork(mergeCommit))) return mergeCommit;
  if (!(await hasWork(tip))) return undefined;
  const line = await commitsIn(git, { tip, not: [change.base ?? head], walk: "--first-parent", limit: SEARCHED });
  for (const { id } of line) if (await hasWork(id)) return id;
  return tip;
}

/** What stands between the work and the request's head, unless that is only this gate's own update. */
async function whyNotOurs(binding: Binding, { head }: Offer, request: Request): Promise<string | undefined> {
  if (request.head === head || submittedAs(binding, request)?.head === head) return undefined;
  if ((await askTip(binding, request.branch)) === head) return "the forge to show the last push";
  const isGates = (await headsUnder(binding.git, binding.remote, request.head)).includes(head);
  return isGates ? "the gate that has updated its branch" : "a person to land it, since someone else has pushed to it";
}

async function unmetRule(
  forge: Forge,
  request: Request,
  { head }: Offer,
  byMerge = false,
): Promise<string | undefined> {
  const movedFrom = request.head === head ? undefined : head;
  const { unapproved, blocked, checks } = await forge.readiness(request, movedFrom, byMerge);
  const failed = checks.find(({ state }) => state === "failure");
  if (failed) return `the forge's check "${quoted(failed.name)}", which has failed, to pass`;
  if (unapproved !== undefined) return `approval: ${quoted(unapproved)}`;
  if (blocked !== undefined) return `a rule of the forge: ${quoted(blocked)}`;
  return awaitedChecks(checks.filter(({ state }) => state === "pending").map(({ name }) => name)) ?? undefined;
}

/** A forge merges by git alone, so it sees a conflict where the gate would merge a manifest by key. */
async function conflictsOf(binding: Binding, change: Change, head: string): Promise<readonly string[]> {
  const { git, host } = binding;
  const tip = await fetchTip(binding, change.target);
  if (await contains(git, head, tip)) return [];
  const merge = await mergeCommits(git, { ours: tip, theirs: head, scratch: host.paths.scratch });
  return merge.kind === "conflict" ? merge.paths : (merge.byKey ?? []);
}

export async function standingOf(binding: Binding, forge: Forge, change: Change, offer: Offer): Promise<Standing> {
  const request = await forge.readRequest(offer.number);
  const waiting = (words: string): Standing => ({ kind: "waiting", words, request });
  // Someone may have queued it here by a label, or with `land --request`.
  const last = lastOfRequest(binding.host, change.rigId, offer.number);
  if (last?.endedAt === null && last.item !== itemOf(change))
    return waiting(awaitsApproval(last) ? `approval of submission ${last.id}` : THE_GATE);
  if (request.state !== "open")
    return { kind: "ended", commit: await arrivalOf(binding, change, offer.head, request), request };
  if (request.target !== change.target) return waiting(`someone to aim it at ${quoted(change.target)} again`);
  const foreign = await whyNotOurs(binding, offer, request);
  if (foreign) return waiting(foreign);
  const paths = await conflictsOf(binding, change, offer.head);
  if (paths.length > 0) return { kind: "conflict", paths, request };
  const wasByMerge = last?.lineage.byMerge;
  const unmet = request.draft
    ? "someone to mark it as ready, since it is a draft"
    : await unmetRule(forge, request, offer, wasByMerge);
  if (unmet) return waiting(unmet);
  const site = (await siteOf(binding)) as Site;
  const way = wayToLand(site, await forge.branchRules(change.target), offer.isPushRefused);
  if (!way) return waiting("someone to merge it, which this account may not");
  // The merge call asks for more than the push that the settings name.
  const more = way !== site.landing && !wasByMerge && (await unmetRule(forge, request, offer, true));
  return more ? waiting(more) : { kind: "ready", way, request };
}
