import { diffSubmission, type SubmissionDiff } from "../../gate/history/diff.ts";
import { type SubmissionPage, searchSubmissions } from "../../gate/history/search.ts";
import { findSubmission } from "../../gate/submissions/view.ts";
import { refusal } from "../../host/errors.ts";
import { inQuotes } from "../../host/values/text.ts";
import { SUBMISSION_STATES, type Submission } from "../../store/queue/submissions.ts";
import type { Context } from "../context.ts";

export const LONGEST_PAGE = 1000;

/** An empty string is the same as none, as a form sends it. */
export interface ListSubmissionsInput {
  readonly item?: string;
  readonly agent?: string;
  /** One, or several with commas between them. */
  readonly state?: string;
  /** Plain text to look for, in any letter case. */
  readonly q?: string;
  /** The default is `land`. */
  readonly kind?: "land" | "check" | "all";
  /** The `nextCursor` of the page before. */
  readonly cursor?: string;
  /** The default is 50. */
  readonly limit?: number;
}

function stateNamed(word: string): Submission["state"] {
  const state = SUBMISSION_STATES.find((each) => each === word);
  if (state) return state;
  throw refusal("bad_argument", `No state is called ${inQuotes(word)}.`, `They are ${SUBMISSION_STATES.join(", ")}.`);
}

export async function listSubmissions(context: Context, input: ListSubmissionsInput): Promise<SubmissionPage> {
  const { item, agent, state = "", q = "", kind = "land", cursor, limit = 50 } = input;
  if (cursor && !/^\d{1,15}$/.test(cursor)) {
    const hint = "Give the `nextCursor` of the page before, or none for the first page.";
    throw refusal("bad_argument", `${inQuotes(cursor)} is not a cursor.`, hint);
  }
  if (limit < 1 || limit > LONGEST_PAGE) {
    const message = `The limit must be from 1 to ${LONGEST_PAGE}, not ${limit}.`;
    throw refusal("bad_argument", message, "For more, ask again with `nextCursor`.");
  }
  const states = state.match(/[^\s,]+/g)?.map(stateNamed) ?? SUBMISSION_STATES;
  return searchSubmissions(context.host, await context.rig(), {
    kinds: kind === "all" ? ["land", "check"] : [kind],
    states,
    item: item || undefined,
    agent: agent || undefined,
    before: cursor ? Number(cursor) : undefined,
    text: q.trim(),
    limit,
  });
}

export async function submissionDiff(context: Context, { id }: { id: number | string }): Promise<SubmissionDiff> {
  const submission = findSubmission(context.host, await context.rig(), id);
  return diffSubmission(await context.bind(), submission);
}
