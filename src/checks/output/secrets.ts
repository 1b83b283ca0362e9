// The values that the host lends to steps, kept out of all that is stored or shown of their output.
import type { RecordedEnvironment } from "../../rigs/environment.ts";

export const MASKED = "***";
/** A shorter value, such as "1", is no secret, and masking it would garble the output. */
export const SHORTEST = 4;

export const longestFirst = (values: readonly string[]): string[] =>
  [...new Set(values)].filter(({ length }) => length >= SHORTEST).sort((a, b) => b.length - a.length);

/** Line by line, because programs indent and prefix what they print. */
export const linesOf = (values: readonly string[]): string[] =>
  longestFirst(values.flatMap((value) => value.split(/[\r\n]/)).map((line) => line.trim()));

export function secretsOf({ granted, network }: RecordedEnvironment): string[] {
  const logins = Object.entries(network.npmrc).flatMap(([key, value]) => (/_auth|_password/i.test(key) ? [value] : []));
  return linesOf([...Object.values(granted), ...logins]);
}

export interface MaskedOutput {
  write(chunk: Buffer): void;
  /** Passes on what was held back. */
  end(): void;
}

/** Holds back only the bytes that may be the start of a secret, so a log can be followed while it grows. */
export function maskingOutput(secrets: readonly string[], output: (chunk: Buffer) => void): MaskedOutput {
  if (secrets.length === 0) return { write: output, end() {} };
  // One character for each byte, since a chunk may end inside a character.
  const wanted = longestFirst(secrets.map((secret) => Buffer.from(secret).toString("latin1")));
  const pattern = new RegExp(wanted.map((secret) => secret.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "g");
  let held = "";

  function undecidedFrom(text: string, from: number): number {
    let at = Math.max(from, text.length - (wanted[0]?.length ?? 0));
    const mayGrow = (start: string): boolean => wanted.some((secret) => secret !== start && secret.startsWith(start));
    while (at < text.length && !mayGrow(text.slice(at))) at++;
    return at;
  }

  function pass(text: string, isLast: boolean): void {
    let [masked, done, end] = ["", 0, isLast ? text.length : undecidedFrom(text, 0)];
    for (const { index, 0: secret } of text.matchAll(pattern)) {
      if (index >= end) break;
      masked += text.slice(done, index) + MASKED;
      done = index + secret.length;
      if (done > end) end = undecidedFrom(text, done);
    }
    held = text.slice(end);
    if (end > 0) output(Buffer.from(masked + text.slice(done, end), "latin1"));
  }

  return { write: (chunk) => pass(held + chunk.toString("latin1"), false), end: () => pass(held, true) };
}

export const maskText = (secrets: readonly string[], text: string): string =>
  secrets.reduce((masked, secret) => masked.replaceAll(secret, MASKED), text);
