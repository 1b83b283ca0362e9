// Shows a change on stderr while it runs: a graph that redraws in a terminal, and a line for each step elsewhere.

import { readOutput } from "../../../changes/output.ts";
import type { ChangeView, TaskView } from "../../../changes/view.ts";
import { waitForChange } from "../../../changes/wait.ts";
import type { SubmissionView } from "../../../gate/submissions/view.ts";
import { progressOf } from "../../../gate/submissions/wait.ts";
import type { Host } from "../../../host/host.ts";
import { formatDuration, SECOND } from "../../../host/values/duration.ts";
import { plainOutput } from "../../../host/values/text.ts";
import type { Change } from "../../../store/apps/changes.ts";
import { submissionById } from "../../../store/queue/submissions.ts";
import type { Terminal } from "../../terminal.ts";
import { describeProgress, SPINNER } from "../gate/progress.ts";
import { brief, changeCommand, changeLine, graphLines, taskLine, verdictsOf } from "./summary.ts";

const FRAME_MS = SECOND / 10;

/** What the gate is doing with it, or why it is not. */
function atTheGate(host: Host, view: SubmissionView | null | undefined): string[] {
  const submission = view?.endedAt === null ? submissionById(host, view.id) : undefined;
  if (!submission) return [];
  const hold =
    view?.state === "held" && view.failure ? `${brief(view.failure.summary)} ${view.failure.hint}` : undefined;
  return [`#${submission.id} ${hold ?? describeProgress(progressOf(host, submission))}`];
}

/** Returns a function that gives the last line that a task's agent has printed. */
function lastLines(host: Host, change: Change): (task: TaskView) => string[] {
  const read = new Map<string, { offset: number; tail: string }>();
  return ({ key, state }) => {
    if (state !== "working" && state !== "repairing") return [];
    const before = read.get(key) ?? { offset: 0, tail: "" };
    const { text, nextOffset } = readOutput(host, change, key, before.offset);
    const tail = (before.tail + text).slice(-4096);
    read.set(key, { offset: nextOffset, tail });
    const line = plainOutput(tail).split("\n").at(-1);
    return line ? [`> ${brief(line)}`] : [];
  };
}

async function followLive(host: Host, terminal: Terminal, change: Change, rig?: string): Promise<ChangeView> {
  const redraw = (await import("log-update")).createLogUpdate(terminal.streams.stderr(), { showCursor: true });
  const [lastLine, startedAt] = [lastLines(host, change), performance.now()];
  const notes = (task: TaskView) => [
    ...verdictsOf(task),
    ...atTheGate(host, task.submissions.at(-1)),
    ...lastLine(task),
  ];
  function onProgress(view: ChangeView): void {
    const waited = performance.now() - startedAt;
    const spinner = SPINNER.charAt(Math.floor(waited / FRAME_MS) % SPINNER.length);
    const lines = [
      `${changeLine(terminal, view)} ${terminal.paint("dim", formatDuration(Math.ceil(waited / SECOND) * SECOND))}`,
      ...graphLines(terminal, view.tasks, notes, spinner),
      ...atTheGate(host, view.submission).map((line) => `As a whole: ${line}`),
      terminal.paint("dim", `Ctrl-C leaves it running. \`${changeCommand(rig)} --cancel ${change.id}\` ends it.`),
    ];
    redraw(terminal.render(lines.join("\n")));
  }
  return waitForChange(host, change.id, { onProgress }).finally(() => redraw.clear());
}

function followPlainly(host: Host, terminal: Terminal, change: Change): Promise<ChangeView> {
  const said = new Map<string, string>();
  function say(subject: string, line: string): void {
    if (said.get(subject) !== line) terminal.note(line);
    said.set(subject, line);
  }
  function onProgress(view: ChangeView): void {
    if (view.endedAt === null) say("change", changeLine(terminal, view));
    for (const task of view.tasks) {
      for (const verdict of verdictsOf(task)) say(verdict, `${task.key}: ${verdict}`);
      say(`task ${task.key}`, taskLine(task));
      for (const line of atTheGate(host, task.submissions.at(-1))) say(`gate ${task.key}`, `${task.key}: ${line}`);
    }
    for (const line of atTheGate(host, view.submission)) say("gate", `As a whole: ${line}`);
  }
  return waitForChange(host, change.id, { onProgress });
}

export function follow(host: Host, terminal: Terminal, change: Change, rig?: string): Promise<ChangeView> {
  return terminal.isLive() ? followLive(host, terminal, change, rig) : followPlainly(host, terminal, change);
}
