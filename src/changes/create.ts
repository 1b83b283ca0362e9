import { CHANGE_BRANCHES } from "../forges/site.ts";
import type { ErrorCode } from "../host/error-codes.ts";
import { refusal } from "../host/errors.ts";
import { uniqueName } from "../host/files/files.ts";
import { requireUnarchived } from "../rigs/archived.ts";
import type { Binding } from "../rigs/binding.ts";
import { summonRunner } from "../runner-client/summon.ts";
import { type Change, changeByRequest, insertChange, updateChange } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { admitChange } from "./admit.ts";
import { keepVariables } from "./variables.ts";

/** In characters. */
export const GOAL_LIMIT = 4000;
const REQUEST_ID_LIMIT = 200;

export interface ChangeRequest {
  readonly goal: string;
  /** The same one again gives the same change. */
  readonly clientRequestId?: string;
  /** Stops for a person at the plan and at the result. */
  readonly review?: boolean;
  /** Lands by a request on the forge, even where a push would do. */
  readonly request?: boolean;
}

export interface Created {
  readonly change: Change;
  readonly replayed: boolean;
}

/** What a person wrote, as it is stored. */
export function checkWords(given: string, noun: "goal" | "feedback"): string {
  const code: ErrorCode = `bad_${noun}`;
  // The store would replace half of a surrogate pair, and a replay would then seem to have another goal.
  const words = given
    .replaceAll("\r\n", "\n")
    .replace(/\p{Surrogate}/gu, "\uFFFD")
    .trim();
  const hint = `Say what should change, in 1 to ${GOAL_LIMIT} characters.`;
  if (words === "") throw refusal(code, `The ${noun} is empty.`, hint);
  if (words.includes("\0")) throw refusal(code, `The ${noun} holds a NUL character.`, hint);
  if (words.length > 2 * GOAL_LIMIT || [...words].length > GOAL_LIMIT)
    throw refusal(code, `The ${noun} is longer than ${GOAL_LIMIT} characters.`, hint);
  return words;
}

export const checkGoal = (given: string): string => checkWords(given, "goal");

function replayOf(
  { host, rig }: Binding,
  { goal, isReviewed, byRequest }: Pick<Change, "goal" | "isReviewed" | "byRequest">,
  id: string | undefined,
): Created | undefined {
  if (id === undefined) return undefined;
  if (id === "" || id.length > REQUEST_ID_LIMIT || id.includes("\0")) {
    const message = `A clientRequestId is text of 1 to ${REQUEST_ID_LIMIT} characters.`;
    throw refusal("bad_request_id", message, "Give a short one, such as a UUID, or none.");
  }
  const change = changeByRequest(host, rig.id, id);
  // A change may have turned to a request by itself, so only one that has not is known to differ.
  if (change && (change.goal !== goal || change.isReviewed !== isReviewed || (byRequest && !change.byRequest))) {
    const other = change.goal === goal ? "another value of review or request" : "another goal";
    const message = `Change ${change.id} has this clientRequestId, and ${other}.`;
    throw refusal("request_id_taken", message, "Give each goal an id of its own.");
  }
  return change && { change, replayed: true };
}

/** Stores a change, and leaves the rest to the runner. */
export async function createChange(binding: Binding, request: ChangeRequest): Promise<Created> {
  const { host, rig } = binding;
  const { clientRequestId, review: isReviewed = false, request: byRequest = false } = request;
  const goal = checkGoal(request.goal);
  const store = (variables: readonly string[]): Created => {
    requireUnarchived(host, rig.id);
    const fields = { rigId: rig.id, goal, clientRequestId: clientRequestId ?? null, target: rig.branch, branch: "" };
    const change = insertChange(host, { ...fields, isReviewed, byRequest });
    // Another home may use the same canonical, and it numbers its changes from 1 too.
    const branch = `${CHANGE_BRANCHES}${change.id}-${uniqueName().slice(0, 6)}`;
    updateChange(host, change.id, { branch });
    keepVariables(host, change.id, variables);
    return { change: { ...change, branch }, replayed: false };
  };
  const replay = (): Created | undefined => replayOf(binding, { goal, isReviewed, byRequest }, clientRequestId);
  const earlier = replay();
  const variables = earlier ? [] : await admitChange(binding, byRequest);
  const created = earlier ?? database(host).transaction<Created>(() => replay() ?? store(variables));
  if (created.change.endedAt === null) summonRunner(host);
  return created;
}
