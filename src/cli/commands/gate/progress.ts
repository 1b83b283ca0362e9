import { formatDuration, SECOND } from "../../../host/values/duration.ts";
import { oneLine } from "../../../host/values/text.ts";
import type { Watch } from "../../../operations/context.ts";
import type { SubmissionProgress } from "../../../operations/gate/progress.ts";
import { redrawer } from "../../redraw.ts";
import type { Terminal } from "../../terminal.ts";

export const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";

/** Shows a wait on stderr: one line that redraws in a terminal, and a line for each change elsewhere. No line clears it. */
export async function withLine<T>(
  terminal: Terminal,
  wait: (say: (line: string | undefined) => void) => Promise<T>,
): Promise<T> {
  const startedAt = performance.now();
  let redraw: ReturnType<typeof redrawer> | undefined;
  let [said, frame] = ["", 0];
  const say = (line: string | undefined): void => {
    if (line === undefined) redraw?.clear();
    else if (terminal.isLive()) {
      const waited = formatDuration(Math.ceil((performance.now() - startedAt) / SECOND) * SECOND);
      const spinner = terminal.paint("cyan", SPINNER.charAt(frame++ % SPINNER.length));
      redraw ??= redrawer(terminal);
      redraw.draw(`${spinner} ${line} ${terminal.paint("dim", waited)}`);
    } else if (line !== said) terminal.note(line);
    said = line ?? "";
  };
  try {
    return await wait(say);
  } finally {
    redraw?.clear();
  }
}

export const withProgress = <T>(
  terminal: Terminal,
  wait: (watch: Required<Pick<Watch<SubmissionProgress>, "onProgress">>) => Promise<T>,
): Promise<T> =>
  withLine(terminal, (say) =>
    wait({
      onProgress: ({ submission: { item, id }, message, done }) =>
        say(done ? undefined : `${oneLine(item)} (#${id}): ${message}`),
    }),
  );
