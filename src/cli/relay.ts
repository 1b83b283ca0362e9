import { plainOutput } from "../host/values/text.ts";
import type { Terminal } from "./terminal.ts";

/** A longer line is passed on in parts, so that output with no line break takes no more memory than this. */
const LONGEST_LINE = 64 * 1024;

export interface Lines {
  write(chunk: string): void;
  end(): void;
}

/** Passes output on as plain text. It goes by whole lines, since a chunk can end inside a colour code. */
export function inWholeLines(show: (lines: string) => void): Lines {
  let rest = "";
  const pass = (end: number): void => {
    if (end > 0) show(plainOutput(rest.slice(0, end)));
    rest = rest.slice(end);
  };
  return {
    write(chunk) {
      rest += chunk;
      pass(rest.lastIndexOf("\n") + 1 || (rest.length > LONGEST_LINE ? rest.length : 0));
    },
    end: () => pass(rest.length),
  };
}

/** Shows a step's output on stderr as it comes. */
export async function relayOutput<T>(
  terminal: Terminal,
  run: (output: (chunk: string) => void) => Promise<T>,
): Promise<T> {
  const lines = inWholeLines(terminal.note);
  try {
    return await run(lines.write);
  } finally {
    lines.end();
  }
}
