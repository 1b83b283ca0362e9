// What the queueing label means for one request. It authorises only the head that it was put on.
import { randomUUID } from "node:crypto";
import type { Forge, Request } from "../../forges/forge.ts";
import { EXIT, explain, type SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import { database } from "../../store/database/database.ts";
import { type LabelRecord, labelRecord, saveLabelRecord } from "../../store/queue/labels.ts";
import { moveSubmission, type Submission, submissionById } from "../../store/queue/submissions.ts";
import { isBeingPushed } from "../control.ts";
import { maskOf } from "../reports/mask.ts";
import { fenced } from "../reports/wording.ts";
import * as cards from "./cards.ts";
import { changeOf, hasLabel, withdrawal } from "./standing.ts";
import { REQUEST_MOVED, submitRequest } from "./submit-request.ts";

export interface LabelWatch {
  readonly binding: Binding;
  readonly forge: Forge;
  readonly label: string;
  readonly tell: (news: string) => void;
}

/** Refusals that are not about the request. Its label stays, and the next poll tries again. */
const PASSING = [REQUEST_MOVED, "queue_full", "forge_denied", "bad_settings"];

type Reason = Pick<SlipwayError, "message" | "hint">;

/** The mark tells this comment from an earlier one with the same words. */
const noteOf = (binding: Binding, { message, hint }: Reason): string =>
  [
    `<!-- slipway:label ${randomUUID()} -->`,
    "**This request is not in Slipway's queue.**",
    "",
    fenced(maskOf(binding)(`${message}\n${hint}`)),
  ].join("\n");

async function finishLeaving(
  { binding, forge, label, tell }: LabelWatch,
  request: Request,
  record: LabelRecord,
): Promise<void> {
  const thread = { kind: "request", number: request.number } as const;
  const [mark] = record.note?.split("\n") ?? [];
  if (record.note && mark && !(await forge.listComments(thread)).some(({ body }) => body.startsWith(mark))) {
    await forge.addComment(thread, record.note);
  }
  if (hasLabel(request, label)) {
    await forge.removeLabel(request.number, label);
    tell(`took the label off request ${request.number}`);
  }
  saveLabelRecord(binding.host, { ...record, head: request.head, state: "off", submissionId: null, note: null });
}

function takeOff(watch: LabelWatch, request: Request, reason?: Reason): Promise<void> {
  const { host, rig } = watch.binding;
  if (reason) watch.tell(reason.message);
  const fields = { rigId: rig.id, request: request.number, head: request.head, submissionId: null };
  const record = saveLabelRecord(host, {
    ...fields,
    state: "leaving",
    note: reason ? noteOf(watch.binding, reason) : null,
  });
  return finishLeaving(watch, request, record);
}

async function queue(watch: LabelWatch, request: Request): Promise<void> {
  const { binding, forge, label, tell } = watch;
  const { number, head } = request;
  const record = { rigId: binding.rig.id, request: number, head, state: "on", submissionId: null, note: null } as const;
  saveLabelRecord(binding.host, record);
  const answer = await submitRequest(binding, forge, request, { label }).catch(explain);
  if (answer instanceof Error) {
    if (answer.exit !== EXIT.refused || PASSING.includes(answer.code)) throw answer;
    return takeOff(watch, request, answer);
  }
  saveLabelRecord(binding.host, { ...record, submissionId: answer.id });
  tell(`queued request ${number} as submission ${answer.id}`);
}

/** Every other end has its card on the request. */
function untoldReason(submission: Submission, request: Request, label: string): Reason | undefined {
  if (submission.state !== "withdrawn" || request.state === "merged") return undefined;
  const failure = submission.failure;
  return failure
    ? { message: failure.summary, hint: failure.hint }
    : cards.withdrawn(submission.id, request.number, label);
}

async function followSubmission(watch: LabelWatch, request: Request, submission: Submission): Promise<void> {
  const { host } = watch.binding;
  if (submission.endedAt !== null) {
    watch.tell(`submission ${submission.id} of request ${request.number} ended: ${submission.state}`);
    return takeOff(watch, request, untoldReason(submission, request, watch.label));
  }
  const change = changeOf(request, submission);
  // A merge may be the gate's own, which it is about to record.
  if (!change || request.state === "merged") return;
  const hasLeft = database(host).transaction(
    () => !isBeingPushed(host, submission) && moveSubmission(host, submission.id, withdrawal(change)),
  );
  if (!hasLeft) return;
  summonRunner(host);
  await takeOff(watch, request, change);
}

/** Whether it is in the queue, as it was when it was queued. Even an old list then shows that there is nothing to do. */
export function isAsQueued({ host, rig }: Binding, request: Request): boolean {
  const record = labelRecord(host, rig.id, request.number);
  const submission = record?.state === "on" && record.submissionId && submissionById(host, record.submissionId);
  return Boolean(submission && submission.endedAt === null && !changeOf(request, submission));
}

/** Takes the next step for a request that has the label, or had it at the last poll. */
export async function tendLabel(watch: LabelWatch, request: Request): Promise<void> {
  const { binding, forge, label } = watch;
  const record = labelRecord(binding.host, binding.rig.id, request.number);
  if (record?.state === "leaving") return finishLeaving(watch, request, record);
  const submission = record?.submissionId ? submissionById(binding.host, record.submissionId) : undefined;
  if (submission) return followSubmission(watch, request, submission);
  if (request.state !== "open" || !hasLabel(request, label)) return takeOff(watch, request);
  const isKnownHead = record?.head === request.head;
  // Where the forge cannot tell, a head that was there when the label last came off is older than the label.
  const isAuthorised = record?.state === "on" ? isKnownHead : await forge.labelledAfterPush(request, label);
  if (isAuthorised ?? isKnownHead) return queue(watch, request);
  return takeOff(watch, request, cards.labelTooOld(request, label, isAuthorised === false));
}
