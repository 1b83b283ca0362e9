import { plainOutput } from "../host/values/text.ts";
import type { Terminal } from "./terminal.ts";

/** A longer line is passed on in parts, so that output with no line break takes no more memory than this. */
const LONGEST_LINE = 64 * 1024;

/** Shows a step's output on stderr as it comes. It goes by whole lines, since a chunk can end inside a colour code. */
export async function relayOutput<T>(
  terminal: Terminal,
  run: (output: (chunk: string) => void) => Promise<T>,
): Promise<T> {
  let rest = "";
  try {
    return await run((chunk) => {
      rest += chunk;
      const end = rest.lastIndexOf("\n") + 1 || (rest.length > LONGEST_LINE ? rest.length : 0);
      if (end > 0) terminal.note(plainOutput(rest.slice(0, end)));
      rest = rest.slice(end);
    });
  } finally {
    if (rest) terminal.note(plainOutput(rest));
  }
}
