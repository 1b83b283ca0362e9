import type { Progress, WaitOptions } from "../../../gate/submissions/wait.ts";
import { formatDuration, SECOND } from "../../../host/values/duration.ts";
import { oneLine, plural } from "../../../host/values/text.ts";
import type { Terminal } from "../../terminal.ts";

export const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

export function describeProgress({ submission, paused, ahead, trial, remote, silence }: Progress): string {
  if (remote?.problem && !paused && !submission.awaiting) {
    return `waiting. ${remote.problem.message} ${remote.problem.hint}`;
  }
  if (trial?.endedAt === null) {
    const company = trial.size > 1 ? `, with ${plural(trial.size - 1, "other submission")}` : "";
    const before = trial.executor === "temporal" ? "waiting for a worker" : "checking out";
    return `${trial.step ? `running ${oneLine(trial.step)}` : before}${company}`;
  }
  if (paused) return "the queue is paused; `slipway resume` starts it";
  if (silence) return silence;
  if (submission.awaiting) return `waiting for ${submission.awaiting}`;
  if (submission.waiting && submission.state === "queued") return submission.waiting.message;
  if (trial?.outcome === "lost") return "the run gave no outcome; trying again";
  if (submission.state === "testing")
    return trial?.outcome === "failed" ? "a check failed; finding the cause" : "landing";
  return ahead > 0 ? `queued behind ${ahead}` : "waiting for a slot";
}

/** Shows a wait on stderr: one line that redraws in a terminal, and a line for each change elsewhere. */
export async function withLine<T>(terminal: Terminal, wait: (say: (line: string) => void) => Promise<T>): Promise<T> {
  const startedAt = performance.now();
  const redraw = terminal.isLive()
    ? (await import("log-update")).createLogUpdate(terminal.streams.stderr(), { showCursor: true })
    : undefined;
  let [said, frame] = ["", 0];
  const say = (line: string): void => {
    const waited = formatDuration(Math.ceil((performance.now() - startedAt) / SECOND) * SECOND);
    const spinner = terminal.paint("cyan", SPINNER.charAt(frame++ % SPINNER.length));
    if (redraw) redraw(terminal.render(`${spinner} ${line} ${terminal.paint("dim", waited)}`));
    else if (line !== said) terminal.note(line);
    said = line;
  };
  try {
    return await wait(say);
  } finally {
    redraw?.clear();
  }
}

export const withProgress = <T>(terminal: Terminal, wait: (options: WaitOptions) => Promise<T>): Promise<T> =>
  withLine(terminal, (say) =>
    wait({
      onProgress: (progress) =>
        say(`${oneLine(progress.submission.item)} (#${progress.submission.id}): ${describeProgress(progress)}`),
    }),
  );
