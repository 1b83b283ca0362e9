// One turn of a change that lands by a request. It ends by waiting, by failing, or with something new in the store.
import type { Forge, Request } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import { admit, submittedAs } from "../../gate/requests/admit.ts";
import { fitToRules } from "../../gate/requests/fit.ts";
import type { ErrorCode } from "../../host/error-codes.ts";
import { errorCode } from "../../host/errors.ts";
import { type Offer, updateChange } from "../../store/apps/changes.ts";
import type { Failure, Submission } from "../../store/queue/submissions.ts";
import * as cards from "../cards.ts";
import { AwaitingForge, ChangeFailure, type Conducting } from "../conducting.ts";
import { submitWhole } from "../submissions.ts";
import { describeAgain, offerWork, takeInPushes } from "./offer.ts";
import { standingOf, THE_GATE, waitAfter } from "./standing.ts";

/** The gate ends a submission for these, but the request itself says what is to happen next. */
const ON_THE_FORGE = new Set<string | undefined>([
  "forge_check_failed",
  "request_blocked",
  "request_check_timeout",
  "request_closed",
  "request_draft",
  "request_merged",
  "request_pushed",
  "request_retargeted",
  "request_unapproved",
] satisfies ErrorCode[]);

/** Whether the change goes back to its request after this verdict. */
export function returnsToRequest({ binding, change }: Conducting, { failure }: Submission): boolean {
  const { id, offer } = change;
  const isPushRefused = failure?.code === "push_refused" && !offer?.isPushRefused;
  if (!offer || !(isPushRefused || ON_THE_FORGE.has(failure?.code))) return false;
  updateChange(binding.host, id, { submissionId: null, offer: isPushRefused ? { ...offer, isPushRefused } : offer });
  return true;
}

async function submit(
  conducting: Conducting,
  forge: Forge,
  request: Request,
  head: string,
  byMerge: boolean,
): Promise<void> {
  const { binding } = conducting;
  const moves = request.head === head ? undefined : submittedAs(binding, request)?.lineage.moves;
  const fit = await fitToRules(binding, forge, request, { head, byMerge });
  const lineage = { moves, ...fit, ...(byMerge && { byMerge, landsAlone: true }) };
  await submitWhole(conducting, { head, admission: { ...(await admit(forge, request, null)), lineage } });
  throw new AwaitingForge(THE_GATE);
}

async function followOffer(conducting: Conducting, forge: Forge, offer: Offer): Promise<Failure | undefined> {
  const { binding, change } = conducting;
  const standing = await standingOf(binding, forge, change, offer);
  const { request } = standing;
  if (standing.kind === "ended") {
    updateChange(binding.host, change.id, { offer: { ...offer, state: request.state, mergedAs: standing.commit } });
    if (standing.commit) return undefined;
    throw new ChangeFailure(cards.requestEnded(change, request));
  }
  if (standing.kind === "conflict") return cards.conflictsWithTarget(change, standing.paths);
  await describeAgain(binding, forge, change, request);
  if (standing.kind === "waiting") throw new AwaitingForge(standing.words);
  await submit(conducting, forge, request, offer.head, standing.way === "merge");
  return undefined;
}

/** Whether `head` is to be pushed: it is new, or the change was retried. A request's end is seen to first. */
async function isToOffer({ binding, change }: Conducting, forge: Forge, head: string): Promise<boolean> {
  const { offer } = change;
  if (!offer) return true;
  if (offer.head === head && !offer.isRetried) return false;
  const standing = await standingOf(binding, forge, change, offer);
  if (standing.kind !== "ended") return true;
  // Where an earlier result was merged, what has come since needs a request of its own.
  return standing.commit ? offer.head !== head : offer.isRetried === true;
}

/** Gives a card where the work conflicts with the target, and so needs a repair. */
export async function landByRequest(conducting: Conducting, head: string): Promise<Failure | undefined> {
  const { binding, change } = conducting;
  const forge = await requireForge(binding);
  const { id, offer } = change;
  try {
    if (!(await isToOffer(conducting, forge, head))) return await followOffer(conducting, forge, offer as Offer);
    await offerWork(binding, forge, change, head).catch((error: unknown) => {
      if (errorCode(error) !== "branch_moved") throw error;
      return takeInPushes(binding, change, head);
    });
  } catch (error) {
    const awaited = waitAfter(error);
    if (awaited && offer && (offer.head !== head || offer.isRetried))
      updateChange(binding.host, id, { offer: { ...offer, isBehind: true } });
    if (awaited) throw new AwaitingForge(awaited);
    if (!ON_THE_FORGE.has(errorCode(error))) throw error;
  }
  return undefined;
}
