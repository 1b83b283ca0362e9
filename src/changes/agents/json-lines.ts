import { logIgnored } from "../../host/debug.ts";

const LONGEST_LINE = 32 * 1024 * 1024;
const NEWLINE = 10;

function objectIn(line: Buffer): object | undefined {
  const text = new TextDecoder().decode(line).trim();
  try {
    return text.startsWith("{") ? JSON.parse(text) : undefined;
  } catch (error) {
    logIgnored("a line of the agent's is not JSON", error);
    return undefined;
  }
}

/** Sorts an agent's standard output into lines that are JSON objects, and the rest. An overlong line is of the rest. */
export function jsonLines(onObject: (value: object, line: Buffer) => void, onOther: (chunk: Buffer) => void) {
  let parts: Buffer[] = [];
  let size = 0;
  function flush(): void {
    const line = Buffer.concat(parts);
    [parts, size] = [[], 0];
    const value = objectIn(line);
    if (value) onObject(value, line);
    else if (line.length > 0) onOther(line);
  }
  function write(chunk: Buffer): void {
    for (let from = 0; from < chunk.length; ) {
      const to = chunk.indexOf(NEWLINE, from) + 1 || chunk.length;
      parts.push(chunk.subarray(from, to));
      size += to - from;
      if (chunk[to - 1] === NEWLINE || size > LONGEST_LINE) flush();
      from = to;
    }
  }
  return { write, flush };
}
