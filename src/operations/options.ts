// The library's callers may have no compiler, so what they pass is checked as it arrives.
import * as z from "zod/mini";
import { refusal } from "../host/errors.ts";
import { clip, oneLine } from "../host/values/text.ts";

/** A schema for every field of `Input`, so an option that is added without one does not compile. */
export type Fields<Input> = { readonly [Name in keyof Required<Input>]: z.ZodMiniType<Input[Name]> };

// Each message says what the option takes.
export const text = z.string("a string").check(z.regex(/^[^\0]*$/, "a string with no NUL character"));
export const count = z.int("a whole number").check(z.minimum(0, "a whole number from 0"));
export const id = z.union([count, text], "a whole number");
export const texts = z.array(text, "an array of strings").check(z.minLength(1, "at least one string"));
export const oneOf = <const Word extends string>(...words: Word[]) => z.enum(words, `one of ${words.join(", ")}`);

export const maybe = z.optional;
export const maybeText = maybe(text);
export const flag = maybe(z.boolean("true or false"));
export const port = maybe(count.check(z.maximum(65535, "a number from 0 to 65535")));
export const signal = maybe(z.instanceof(AbortSignal, { error: "an AbortSignal" }));
export const callback = maybe(z.custom<(news: unknown) => void>((value) => typeof value === "function", "a function"));
export const variables = maybe(z.catchall(z.object({}, "an object of strings"), maybeText));

/**
 * `what` is the call, such as "land()". An unknown option is refused, since `land({ itme })` would otherwise take the
 * workspace of `cwd`.
 */
export function checkOptions<Input>(what: string, fields: Fields<Input>, given: unknown = {}): Input {
  const { data, error } = z.safeParse(z.strictObject(fields as z.core.$ZodLooseShape), given);
  const issue = error?.issues.find(({ code }) => code === "unrecognized_keys") ?? error?.issues[0];
  if (!issue) return data as Input;
  const names = Object.keys(fields);
  const message =
    issue.code === "unrecognized_keys"
      ? `${what} has no option "${clip(issue.keys[0] ?? "", 60)}".`
      : issue.path.length === 0
        ? `${what} takes its options as one object.`
        : `${what} needs ${issue.message} for "${clip(issue.path.join("."), 60)}".`;
  throw refusal("usage", oneLine(message), names.length > 0 ? `Its options are ${names.join(", ")}.` : "Give it none.");
}
