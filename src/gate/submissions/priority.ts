import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { clip, inQuotes } from "../../host/values/text.ts";
import { setPriority } from "../../store/queue/controls.ts";
import { outranks, PRIORITIES, type Priority, type Submission } from "../../store/queue/submissions.ts";
import { type Submitter, submitterKey } from "./submitter.ts";

export function readPriority(written: string): Priority {
  const priority = PRIORITIES.find((name) => name === written.trim().toLowerCase());
  if (priority) return priority;
  throw refusal("usage", `${inQuotes(clip(written, 60))} is not a priority.`, "Write high, normal or low.");
}

/** An author may only lower the priority of its own work. */
export function checkMayRaise(submitter: Submitter | undefined, from: Priority, to: Priority): void {
  if (outranks(to, from)) submitter?.requireMaintainer("raise a priority");
}

export function reprioritize(host: Host, submission: Submission, priority: Priority, submitter?: Submitter): void {
  if (priority === submission.priority) return;
  checkMayRaise(submitter, submission.priority, priority);
  if (submitter && submission.submitter !== submitterKey(submitter))
    submitter.requireMaintainer(`change the priority of submission ${submission.id}, which is someone else's`);
  setPriority(host, submission, priority);
}
