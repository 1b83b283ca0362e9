// Waiting for a change, and saying what happens to it meanwhile.
import { readOutput } from "../../changes/output.ts";
import type { ChangeView } from "../../changes/view.ts";
import { waitForChange } from "../../changes/wait.ts";
import { progressOf } from "../../gate/submissions/wait.ts";
import type { Host } from "../../host/host.ts";
import { plainOutput } from "../../host/values/text.ts";
import type { Change } from "../../store/apps/changes.ts";
import { submissionById } from "../../store/queue/submissions.ts";
import type { Watch } from "../context.ts";
import { describeProgress } from "../gate/progress.ts";
import { withPreviewBuilt } from "./preview.ts";

/** It comes about ten times a second, so what costs a read is a function. */
export interface ChangeProgress {
  readonly change: ChangeView;
  /** What the gate is doing with one of its submissions. */
  readonly atGate: (submission: number) => string | undefined;
  /** The last line that a task's agent has printed. */
  readonly lastLine: (task: string) => string | undefined;
}

export async function endOf(
  host: Host,
  change: Change,
  { onProgress, signal }: Watch<ChangeProgress>,
): Promise<ChangeView> {
  const read = new Map<string, { offset: number; tail: string }>();
  function lastLine(key: string): string | undefined {
    const before = read.get(key) ?? { offset: 0, tail: "" };
    const { text, nextOffset } = readOutput(host, change, key, { offset: before.offset });
    const tail = (before.tail + text).slice(-4096);
    read.set(key, { offset: nextOffset, tail });
    return plainOutput(tail).split("\n").at(-1);
  }
  function atGate(id: number): string | undefined {
    const submission = submissionById(host, id);
    return submission && describeProgress(progressOf(host, submission));
  }
  const ended = await waitForChange(host, change.id, {
    signal,
    onProgress: (view) => onProgress?.({ change: view, atGate, lastLine }),
  });
  if (ended.endedAt === null && !ended.awaiting) signal?.throwIfAborted();
  return ended.preview ? withPreviewBuilt(host, ended, signal) : ended;
}
