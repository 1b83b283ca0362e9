import { explain, refusal } from "../host/errors.ts";
import { TYPED_FILE_LIMIT } from "../host/files/files.ts";
import { type TypedFile, validate } from "./typed-file.ts";

/** `JSON.parse` silently keeps the last of two equal keys. `source` must be valid JSON. */
function repeatedKey(source: string): { key: string; line: number } | undefined {
  const open: Set<string>[] = [];
  for (const { 0: token, 1: quoted, 2: colon, index } of source.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]/g)) {
    if (token === "{") open.push(new Set());
    if (token === "}") open.pop();
    if (!quoted || !colon) continue;
    const key: string = JSON.parse(quoted);
    if (open.at(-1)?.has(key)) return { key, line: source.slice(0, index).split("\n").length };
    open.at(-1)?.add(key);
  }
  return undefined;
}

const TYPING_SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^\s*$/, "it is empty"],
  [/^\s*```/m, "it has a Markdown fence; remove it"],
  [/[\u00a0\u2007\u202f\u200b]/, "it holds a no-break or zero-width space; retype it"],
  [/[“”]/, "it has curly quotes; use straight ones"],
  [/(^|\s)\/[/*]/, "it has a comment; remove it"],
  [/,\s*[}\]]/, "it has a comma before a closing bracket; remove it"],
];

export function parseJson<T>(file: TypedFile<T>, source: string): T {
  const refuse = (cause: string): Error => refusal(file.code, `${file.name} ${cause}`, file.hint);
  if (Buffer.byteLength(source) > TYPED_FILE_LIMIT) throw refuse("is larger than 1 MiB.");
  if (source.includes("\0")) throw refuse("is not UTF-8 text. Save it as UTF-8.");
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch (error) {
    const likely = TYPING_SLIPS.find(([pattern]) => pattern.test(source))?.[1];
    throw refuse(`is not valid JSON: ${likely ?? explain(error).message}`);
  }
  const repeated = repeatedKey(source);
  if (repeated) throw refuse(`repeats the key "${repeated.key}" at line ${repeated.line}.`);
  return validate(file, value);
}
