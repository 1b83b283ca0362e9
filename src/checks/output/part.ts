import { StringDecoder } from "node:string_decoder";

const MAX_PART = 256 * 1024;

export interface Reach {
  readonly offset: number;
  /** Skips ahead to the lines in the last so many bytes. */
  readonly tail?: number;
}

/** Where the last `bytes` begin: at a line if one starts there, and else at a character. */
function startOfTail(output: Buffer, bytes: number): number {
  let start = output.length - bytes;
  const line = output.indexOf("\n", start - 1) + 1;
  if (line > 0 && line < output.length) return line;
  while (((output[start] ?? 0) & 0xc0) === 0x80) start++;
  return start;
}

/** An offset past the end belongs to another log, so the answer starts again. */
export function partFrom(output: Buffer, { offset: from, tail = output.length }: Reach, hasEnded: boolean) {
  const wanted = from > output.length ? 0 : from;
  const offset = output.length - wanted > tail ? startOfTail(output, tail) : wanted;
  const part = output.subarray(offset, offset + MAX_PART);
  const done = hasEnded && offset + part.length === output.length;
  // A character that is cut off is left for the next part.
  const hasCut = (bytes: number): boolean =>
    bytes <= part.length && new StringDecoder().write(part.subarray(-bytes)) === "";
  const whole = part.subarray(0, part.length - (done ? 0 : ([3, 2, 1].find(hasCut) ?? 0)));
  return { text: whole.toString(), offset, nextOffset: offset + whole.length, done };
}
