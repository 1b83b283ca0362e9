// How a new submission stands to the open ones of its item.
import { contains } from "../../git/history/history.ts";
import { refusal } from "../../host/errors.ts";
import { shortSha } from "../../host/values/text.ts";
import { requireUnarchived } from "../../rigs/archived.ts";
import type { Binding } from "../../rigs/binding.ts";
import { wakeRunner } from "../../runner-client/summon.ts";
import { database } from "../../store/database/database.ts";
import { recheckHold } from "../../store/queue/line.ts";
import type { Lineage } from "../../store/queue/lineage.ts";
import { lastOfRequest } from "../../store/queue/reports.ts";
import * as store from "../../store/queue/submissions.ts";
import { namesOf } from "../../workspaces/own-work/work.ts";
import { isBeingPushed } from "../control.ts";
import * as cards from "./failure.ts";
import { checkMayRaise, reprioritize } from "./priority.ts";
import type { Submitter } from "./submitter.ts";

const QUEUE_LIMIT = 10_000;

export interface Queuing {
  readonly fields: store.NewSubmission;
  readonly replaced: readonly store.Submission[];
  readonly submitter?: Submitter;
}

const rivalsOf = ({ host }: Binding, fields: store.NewSubmission): store.Submission[] =>
  fields.kind === "land"
    ? namesOf({ lineage: {}, ...fields }).flatMap((item) => store.openRivals(host, { ...fields, item }))
    : [];

/** A label and a change each have their own name for one request. */
function openOfRequest({ host }: Binding, { rigId, request, target }: store.NewSubmission): store.Submission[] {
  const last = request ? lastOfRequest(host, rigId, request) : undefined;
  return last?.endedAt === null && last.target === target ? [last] : [];
}

/** The same head, or the same revert, queued again, is the same submission. */
export const openAs = (binding: Binding, fields: store.NewSubmission): store.Submission | undefined =>
  [...rivalsOf(binding, fields), ...openOfRequest(binding, fields)].find(
    ({ head, reverts, adoptPolicy, request }) =>
      (head === fields.head || reverts === (fields.reverts ?? 0)) &&
      adoptPolicy === fields.adoptPolicy &&
      request === (fields.request ?? request),
  );

/** The item's open submissions whose commits its author has taken back: the new head does not descend from them. */
export async function replacedBy(
  binding: Binding,
  fields: store.NewSubmission,
  { former }: Lineage,
): Promise<store.Submission[]> {
  // A client's item is only its branch's name, which a workspace or another client may have too.
  const isOfItem = ({ workspaceId, head, request }: store.Submission): boolean =>
    workspaceId === fields.workspaceId &&
    (workspaceId !== null || former?.[head] !== undefined || (request !== null && request === fields.request));
  const replaced: store.Submission[] = [];
  for (const rival of rivalsOf(binding, fields).filter(isOfItem))
    if (!(await contains(binding.git, fields.head, rival.head))) replaced.push(rival);
  return replaced;
}

/** A push that is under way cannot be stopped. If it arrives, the new head lands as the next version of that work. */
export function withdrawReplaced(
  { host }: Binding,
  replaced: readonly store.Submission[],
  by: store.Submission,
  held: readonly store.Submission[] = [],
): store.Submission {
  if (replaced.length + held.length === 0) return by;
  database(host).transaction(() => {
    for (const old of [...replaced, ...held]) {
      if (!held.includes(old)) store.markReplaced(host, old.id, by.id);
      if (
        !isBeingPushed(host, old) &&
        store.moveSubmission(host, old.id, { state: "withdrawn", failure: cards.replaced(by.id) })
      )
        host.warn(`This replaces submission ${old.id}, of ${shortSha(old.head)}.`);
    }
    database(host).afterCommit(() => wakeRunner(host));
  });
  return by;
}

/** Inside a transaction. A new head also takes the place of its item's held one. */
export function enqueue(binding: Binding, id: number, { fields, replaced, submitter }: Queuing): store.Submission {
  const { host, rig } = binding;
  requireUnarchived(host, rig.id);
  const same = openAs(binding, fields);
  if (same) {
    reprioritize(host, same, fields.priority ?? same.priority, submitter);
    recheckHold(host, same.id);
    return withdrawReplaced(binding, replaced, store.submissionById(host, same.id) ?? same);
  }
  checkMayRaise(submitter, "normal", fields.priority ?? "normal");
  if (store.countOpen(host, rig.id) >= QUEUE_LIMIT) {
    const message = `The rig ${rig.name} has ${QUEUE_LIMIT} open submissions, which is the limit.`;
    throw refusal("queue_full", message, "Wait for some to end; `slipway status` shows why they have not.");
  }
  const held = rivalsOf(binding, fields).filter(
    ({ state, workspaceId, submitter: by }) =>
      state === "held" && workspaceId === fields.workspaceId && (!fields.submitter || by === fields.submitter),
  );
  return withdrawReplaced(binding, replaced, store.insertSubmission(host, { ...fields, id }), held);
}
