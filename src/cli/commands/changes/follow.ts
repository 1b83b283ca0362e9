// Shows a change on stderr while it runs: a graph that redraws in a terminal, and a line for each step elsewhere.

import type { TaskView } from "../../../changes/view.ts";
import type { SubmissionView } from "../../../gate/submissions/view.ts";
import { formatDuration, SECOND } from "../../../host/values/duration.ts";
import type { ChangeProgress } from "../../../operations/changes/progress.ts";
import { redrawer } from "../../redraw.ts";
import type { Terminal } from "../../terminal.ts";
import { SPINNER } from "../gate/progress.ts";
import { brief, changeCommand, changeLine, graphLines, requestLines, taskLine, verdictsOf } from "./summary.ts";

const FRAME_MS = SECOND / 10;

type Show = (progress: ChangeProgress, rig: string | undefined) => void;

/** What the gate is doing with it, or why it is not. */
function atTheGate({ atGate }: ChangeProgress, view: SubmissionView | null | undefined): string[] {
  if (view?.endedAt !== null) return [];
  const hold =
    view.state === "held" && view.failure ? `${brief(view.failure.summary)} ${view.failure.hint}` : undefined;
  const doing = hold ?? atGate(view.id);
  return doing === undefined ? [] : [`#${view.id} ${doing}`];
}

function notesOn(progress: ChangeProgress, task: TaskView): string[] {
  const line = task.state === "working" || task.state === "repairing" ? progress.lastLine(task.key) : undefined;
  return [...verdictsOf(task), ...atTheGate(progress, task.submissions.at(-1)), ...(line ? [`> ${brief(line)}`] : [])];
}

function showLive(terminal: Terminal, redraw: ReturnType<typeof redrawer>): Show {
  let startedAt: number | undefined;
  return (progress, rig) => {
    const view = progress.change;
    if (view.endedAt !== null || view.awaiting) return redraw.clear();
    startedAt ??= performance.now();
    const waited = performance.now() - startedAt;
    const spinner = SPINNER.charAt(Math.floor(waited / FRAME_MS) % SPINNER.length);
    const lines = [
      `${changeLine(terminal, view)} ${terminal.paint("dim", formatDuration(Math.ceil(waited / SECOND) * SECOND))}`,
      ...graphLines(terminal, view.tasks, (task) => notesOn(progress, task), spinner),
      ...atTheGate(progress, view.submission).map((line) => `As a whole: ${line}`),
      ...requestLines(view),
      terminal.paint("dim", `Ctrl-C leaves it running. \`${changeCommand(rig)} --cancel ${view.id}\` ends it.`),
    ];
    redraw.draw(lines.join("\n"));
  };
}

function showPlainly(terminal: Terminal): Show {
  const said = new Map<string, string>();
  function say(subject: string, line: string): void {
    if (said.get(subject) !== line) terminal.note(line);
    said.set(subject, line);
  }
  return (progress) => {
    const view = progress.change;
    if (view.awaiting) return;
    if (view.endedAt === null) say("change", changeLine(terminal, view));
    for (const task of view.tasks) {
      for (const verdict of verdictsOf(task)) say(verdict, `${task.key}: ${verdict}`);
      say(`task ${task.key}`, taskLine(task));
      for (const line of atTheGate(progress, task.submissions.at(-1))) say(`gate ${task.key}`, `${task.key}: ${line}`);
    }
    if (view.request?.waitingFor) for (const line of requestLines(view)) say("request", line);
    for (const line of atTheGate(progress, view.submission)) say("gate", `As a whole: ${line}`);
  };
}

export function follow<T>(terminal: Terminal, wait: (show: Show) => Promise<T>): Promise<T> {
  if (!terminal.isLive()) return wait(showPlainly(terminal));
  const redraw = redrawer(terminal);
  return wait(showLive(terminal, redraw)).finally(redraw.clear);
}
