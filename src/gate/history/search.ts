import type { Host } from "../../host/host.ts";
import { type Searchable, type SubmissionFilter, searchableSubmissions } from "../../store/queue/history.ts";
import { submissionById } from "../../store/queue/submissions.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { briefViewOf, type SubmissionView } from "../submissions/view.ts";

/** As in git. A shorter word would match commits by chance. */
const SHORTEST_PREFIX = 4;
const NO_LIMIT = -1;

export interface Search extends SubmissionFilter {
  readonly text: string;
  readonly limit: number;
}

export interface SubmissionPage {
  /** Newest first. */
  readonly submissions: readonly SubmissionView[];
  readonly nextCursor: string | null;
}

/** Not left to SQLite, which knows the case of ASCII letters only. */
const fold = (text: string): string => text.toUpperCase().normalize();

function matcherOf(text: string): (row: Searchable) => boolean {
  const wanted = fold(text);
  const prefix = text.length >= SHORTEST_PREFIX ? text.toLowerCase() : undefined;
  return ({ id, item, agent, head, commit, check, summary }) =>
    String(id) === text.replace(/^#/, "") ||
    (prefix !== undefined && [head, commit].some((name) => name?.startsWith(prefix))) ||
    [item, agent, check, summary].some((field) => field !== null && fold(field).includes(wanted));
}

export function searchSubmissions(host: Host, rig: Rig, { text, limit, ...filter }: Search): SubmissionPage {
  const found = searchableSubmissions(host, rig.id, filter, text ? NO_LIMIT : limit + 1).filter(matcherOf(text));
  const page = found.slice(0, limit).flatMap(({ id }) => submissionById(host, id) ?? []);
  return {
    submissions: page.map((submission) => briefViewOf(host, submission)),
    nextCursor: found.length > limit ? String(found[limit - 1]?.id) : null,
  };
}
