import { stripVTControlCharacters } from "node:util";
import { nodeCrypto } from "./crypto.ts";

const escapeCharacter = (character: string): string =>
  JSON.stringify(character).length > 3 && character < " "
    ? JSON.stringify(character).slice(1, -1)
    : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text for one line of a terminal or a trailer: control characters and direction overrides are spelled out. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escapeCharacter);

/** As `oneLine`, but line breaks and tabs stay. */
export const printable = (text: string): string => text.replace(/[^\n\t]+/g, oneLine);

/** A program's output, less the colours and redrawn lines that it meant for a terminal of its own. */
export const plainOutput = (output: string): string =>
  stripVTControlCharacters(output)
    .replace(/\r+\n?/g, "\n")
    .trimEnd();

/** Cuts to a number of UTF-8 bytes, between characters, and marks the cut. */
export function clip(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return `${text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes - 3))).read)}…`;
}

/** Someone's name for a thing, inside a message. The longest item fits whole. */
export const inQuotes = (name: string): string => `"${oneLine(clip(name, 800))}"`;

/** One word for a POSIX shell. */
export const shellWord = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** As `shellWord`, but on one line whatever the word holds. Bash and zsh read `$'…'`. */
export const hintWord = (word: string): string =>
  oneLine(word) === word ? shellWord(word) : `$'${oneLine(word.replace(/['\\]/g, "\\$&"))}'`;

/** Removes what stands before `@` in any URL: a password, or a token given as the user. */
export const withoutCredentials = (text: string): string =>
  text.replace(/(\b[a-z][a-z0-9+.-]{0,20}:\/\/)[^\s/]*@/gi, "$1");

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const shortSha = (sha: string): string => sha.slice(0, 10);

/** A stable name for any JSON value. */
export const digest = (value: unknown): string =>
  nodeCrypto().createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** The first few of a list, for a message. */
export const someOf = (names: readonly string[]): string =>
  names.slice(0, 5).map(oneLine).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");

/** `name`, or the first of `name-2`, `name-3`… that is free. */
export function firstFree(name: string, isTaken: (choice: string) => boolean): string {
  for (let count = 1; ; count++) {
    const choice = count === 1 ? name : `${name}-${count}`;
    if (!isTaken(choice)) return choice;
  }
}

/** Compares versions such as "2.39.5" number by number. */
export const isAtLeast = (version: string, least: string): boolean =>
  version.localeCompare(least, "en", { numeric: true }) >= 0;
