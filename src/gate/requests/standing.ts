// Whether a queued request may still land.
import type { Purpose } from "../../forges/connection.ts";
import { ForgePaused } from "../../forges/errors.ts";
import type { Request } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import { type Site, siteOf } from "../../forges/site.ts";
import { errorCode, explain, type SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { database } from "../../store/database/database.ts";
import { headsOf } from "../../store/queue/lineage.ts";
import {
  type AwaitedChecks,
  type Failure,
  type Move,
  moveSubmission,
  type Submission,
  setAwaitedChecks,
  setAwaiting,
  submissionById,
} from "../../store/queue/submissions.ts";
import { reconcile } from "../landing/reconcile.ts";
import { fitFailure, fromError } from "../submissions/failure.ts";
import { examine } from "./admit.ts";
import * as cards from "./cards.ts";

export const hasLabel = ({ labels }: Request, label: string): boolean =>
  labels.some((name) => name.toLowerCase() === label.toLowerCase());

/** How a request is no longer the one that was queued. */
export function changeOf(request: Request, submission: Submission): SlipwayError | undefined {
  const { head, target, label } = submission;
  if (request.state !== "open") return cards.notOpen(request, label);
  if (!headsOf(submission).includes(request.head)) return cards.pushedTo(request.number, head, label);
  if (request.target !== target) return cards.retargeted(request, label);
  if (request.draft) return cards.isDraft(request.number, label);
  return label === null || hasLabel(request, label) ? undefined : cards.unlabelled(request.number, label);
}

interface Standing {
  /** None when it may land. */
  readonly move?: Move;
  readonly awaiting: string | null;
  /** The checks that it waits for. */
  readonly names?: readonly string[];
}

export const isOverdue = ({ since }: AwaitedChecks, { checkTimeoutMs = Number.POSITIVE_INFINITY }: Site): boolean =>
  Date.now() - since >= checkTimeoutMs;

const moveTo = (state: Move["state"], failure: Failure): Move => ({ state, failure: fitFailure(failure) });

export const withdrawal = (reason: SlipwayError): Move => moveTo("withdrawn", fromError(reason));

async function standingOf(
  binding: Binding,
  submission: Submission,
  number: number,
  purpose: Purpose,
): Promise<Standing> {
  const forge = await requireForge(binding, purpose);
  const request = await forge.readRequest(number);
  // It may be our own push or merge call that arrived late.
  if (request.state === "merged") await reconcile(binding, submission.target);
  // The gate may have moved its branch since the caller read it.
  const latest = submissionById(binding.host, submission.id) ?? submission;
  const movedFrom = request.head === submission.head ? undefined : submission.head;
  const { label, lineage } = submission;
  const checks = changeOf(request, latest) ?? (await examine(forge, request, label, movedFrom, lineage.byMerge));
  if (checks instanceof Error) return { move: withdrawal(checks), awaiting: null };
  const failed = checks.find(({ state }) => state === "failure");
  if (failed) {
    return { move: moveTo("failed", cards.forgeCheckFailed(number, failed.name, submission.label)), awaiting: null };
  }
  const names = checks.map(({ name }) => name);
  return names.length > 0 ? waitForChecks(binding, submission, number, names) : { awaiting: null };
}

async function waitForChecks(
  binding: Binding,
  { id, label }: Submission,
  number: number,
  names: string[],
): Promise<Standing> {
  const [site, awaited] = [await siteOf(binding), submissionById(binding.host, id)?.awaitedChecks];
  if (site && awaited && isOverdue(awaited, site))
    return { move: withdrawal(cards.checksSilent(number, names, Date.now() - awaited.since, label)), awaiting: null };
  return { move: { state: "queued" }, awaiting: cards.awaitedChecks(names), names };
}

/** A pause has a known end, so it holds nothing, and `land` waits on. */
function withoutAnswer(error: unknown): Standing {
  if (errorCode(error) === "forge_not_found") return { move: withdrawal(explain(error)), awaiting: null };
  if (error instanceof ForgePaused)
    return { move: { state: "queued" }, awaiting: cards.awaitedPause(error.pause), names: [] };
  return { move: moveTo("held", fromError(explain(error))), awaiting: "the forge to answer", names: [] };
}

/** Reads a submission's request again, and ends, holds or sets aside the submission. Returns whether it may land. */
export async function confirmRequest(
  binding: Binding,
  submission: Submission,
  purpose: Purpose = "landing",
): Promise<boolean> {
  const { host } = binding;
  const { id, request } = submission;
  if (request === null) return true;
  const { move, awaiting, names } = await standingOf(binding, submission, request, purpose).catch(withoutAnswer);
  database(host).transaction(() => {
    const since = submissionById(host, id)?.awaitedChecks?.since ?? (names?.length ? Date.now() : undefined);
    setAwaitedChecks(host, id, names && since ? { names, since } : null);
    setAwaiting(host, id, awaiting);
    if (move) moveSubmission(host, id, move);
    else if (submissionById(host, id)?.state === "held") moveSubmission(host, id, { state: "queued" });
  });
  return move === undefined;
}

export async function confirmRequests(binding: Binding, submissions: readonly Submission[]): Promise<boolean> {
  let mayLand = true;
  for (const submission of submissions) mayLand = (await confirmRequest(binding, submission)) && mayLand;
  return mayLand;
}
