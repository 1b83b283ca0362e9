// What a task's agent printed, in an order in which it only grows.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { partFrom, type Reach } from "../checks/output/part.ts";
import { refusal } from "../host/errors.ts";
import { unlessMissing } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { clip, oneLine } from "../host/values/text.ts";
import { type Change, type Task, tasksOf } from "../store/apps/changes.ts";
import { changeFolder } from "./folder.ts";

export const outputFile = (host: Host, task: Task, attempt: number): string =>
  join(changeFolder(host, task.changeId), `${task.id}-${attempt}.log`);

export function findTask(host: Host, change: Change, key: string): Task {
  const tasks = tasksOf(host, change.id);
  const task = tasks.find((each) => each.key === key);
  if (task) return task;
  const hint = tasks.length > 0 ? `Its tasks are ${tasks.map((each) => each.key).join(", ")}.` : "It has no plan.";
  throw refusal("unknown_task", `Change ${change.id} has no task "${oneLine(clip(key, 60))}".`, hint);
}

export function readOutput(host: Host, change: Change, key: string, reach: Reach = { offset: 0 }) {
  const task = findTask(host, change, key);
  const attempts = Array.from({ length: task.attempts }, (_, index) => [
    Buffer.from(index > 0 ? `\n── attempt ${index + 1}\n` : ""),
    unlessMissing(() => readFileSync(outputFile(host, task, index + 1))) ?? Buffer.alloc(0),
  ]);
  const hasEnded = change.endedAt !== null || task.state === "landed" || task.state === "failed";
  return partFrom(Buffer.concat(attempts.flat()), reach, hasEnded);
}
