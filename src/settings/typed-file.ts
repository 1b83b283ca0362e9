// Files that people type: one way to parse them, and one wording for their mistakes.

import { closest } from "fastest-levenshtein";
import { parse, TomlError } from "smol-toml";
import * as z from "zod/mini";
import type { ErrorCode } from "../host/error-codes.ts";
import { refusal } from "../host/errors.ts";
import { TYPED_FILE_LIMIT } from "../host/files/files.ts";
import { parseDuration } from "../host/values/duration.ts";

export interface TypedFile<T> {
  /** How messages name the file. */
  name: string;
  /** The code and hint of the refusal. */
  code: ErrorCode;
  hint: string;
  schema: z.ZodMiniType<T>;
}

/** A table that refuses an unknown key, and names the nearest known one. */
export function table<Shape extends z.core.$ZodLooseShape>(shape: Shape) {
  const nearest = (key: string): string => closest(key.toLowerCase(), Object.keys(shape));
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? issue.keys.map((key) => `has the unknown key "${key}"; did you mean "${nearest(key)}"?`).join(" It ")
        : undefined,
  });
}

/** A table that may be left out, for tables whose keys all have defaults. */
export const optionalTable = <Shape extends z.core.$ZodLooseShape>(shape: Shape) =>
  z.prefault(table(shape), {} as never);

export const text = z.string().check(z.refine((value) => value.trim() !== "" && !value.includes("\0"), "is empty"));

/** An accent that was saved in another encoding would quietly name a file that does not exist. */
export const savedAsUtf8 = z.refine<string>(
  (path) => !path.includes("\ufffd"),
  "holds a character that is not UTF-8. Save the file as UTF-8",
);

export const pathText = text.check(savedAsUtf8);

export const grantedPath = pathText.check(z.regex(/^(\/|~\/|~$)/, 'must be an absolute path, or start with "~/"'));

export const webAddress = (example: string) =>
  z.string().check(
    z.trim(),
    z.refine(
      (url) => /^https?:\/\/[^@?#\s]+$/i.test(url) && URL.canParse(url),
      `must be an address such as "${example}", without credentials`,
    ),
  );

export const variableName = z
  .string()
  .check(z.regex(/^[A-Za-z_]\w*$/, "must be the name of one variable, without a value"));

/** A list, or a single string where only one is needed. */
export const listOf = <Item extends z.ZodMiniType>(item: Item) =>
  z.pipe(
    z.transform((value: unknown) => (typeof value === "string" ? [value] : value)),
    z.array(item),
  );

/** One of some words, in any letter case. */
export const oneOf = <const Words extends readonly string[]>(words: Words, error?: string) =>
  z.pipe(
    z.transform((value: unknown) => (typeof value === "string" ? value.trim().toLowerCase() : value)),
    z.enum(words, error ?? `must be ${words.map((word) => `"${word}"`).join(" or ")}`),
  );

export function wholeNumber(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.int(error).check(z.gte(least, error), z.lte(most, error));
}

/** A length of time with its unit, as milliseconds. */
export const duration = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" ? parseDuration(value) : undefined)),
  z.number('must be a length of time with a unit, in quotes, such as "90s", "10m" or "1h 30m"'),
);

const KINDS: Record<string, string> = {
  string: "text in quotes",
  boolean: "true or false, without quotes",
  number: "a number",
  array: "a list",
  object: "a table",
};

function describe(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code !== "invalid_type") return undefined;
  if (issue.input === undefined) return "is missing";
  const isTable = typeof issue.input === "object" && issue.expected === "array";
  if (isTable) return `must be a list of tables: write [[${issue.path?.join(".")}]], with two brackets`;
  return `must be ${KINDS[issue.expected] ?? issue.expected}`;
}

const keyPath = (path: PropertyKey[]): string =>
  path
    .map((part) => (typeof part === "number" ? `[${part + 1}]` : `.${String(part)}`))
    .join("")
    .slice(1);

export function validate<T>(file: TypedFile<T>, value: unknown): T {
  const result = z.safeParse(file.schema, value, { error: describe });
  if (result.success) return result.data;
  // A misspelt key also shows up as a missing one; the spelling is the cause.
  const misspelt = result.error.issues.filter((issue) => issue.code === "unrecognized_keys");
  const problems = (misspelt.length > 0 ? misspelt : result.error.issues)
    .slice(0, 5)
    .map(({ path, message }) =>
      path.length > 0 ? `${file.name}: ${keyPath(path)} ${message}` : `${file.name} ${message}`,
    );
  throw refusal(file.code, problems.join("\n"), file.hint);
}

/** Mistakes that look like nothing in an editor, so the parser's own words would not help. */
const TYPING_SLIPS: readonly (readonly [RegExp, string])[] = [
  [/\r(?!$)/, "its lines end in a carriage return alone; save it with LF or CRLF"],
  [/^\s*```/, "that is a Markdown fence; remove it"],
  [/[\u00a0\u2007\u202f\u200b]/, "the line holds a no-break or zero-width space; retype it"],
  [/=[\s[]*[“”‘’]/, "the line has curly quotes; use straight ones"],
];

export function parseToml<T>(file: TypedFile<T>, source: string): T {
  const refuse = (cause: string): Error => refusal(file.code, `${file.name} ${cause}`, file.hint);
  if (Buffer.byteLength(source) > TYPED_FILE_LIMIT) throw refuse("is larger than 1 MiB.");
  if (source.includes("\0")) throw refuse("is not UTF-8 text. Save it as UTF-8.");
  try {
    return validate(file, parse(source.replaceAll("\r\n", "\n")));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    const line = source.split("\n")[error.line - 1] ?? "";
    const likely = TYPING_SLIPS.find(([pattern]) => pattern.test(line))?.[1];
    throw refuse(`is not valid TOML at line ${error.line}, column ${error.column}: ${likely ?? cause}`);
  }
}
