// `[[hook]]` in the host settings. No message here may repeat a value, since a webhook's URL is a secret.
import * as z from "zod/mini";
import { DAY } from "../host/values/duration.ts";
import { exactlyOne } from "./changes.ts";
import { HOOK_EVENTS } from "./hook-events.ts";
import { duration, listOf, oneOf, savedAsUtf8, table, text, wholeNumber } from "./typed-file.ts";

const WORDS = 'must be a list of words, such as ["notify", "--quiet"], or ["sh", "-c", "…"] for a shell';

/** A policy's `run` is a line for a shell, so people will write one here too. */
const command = z.pipe(
  z.transform((value: unknown) => (typeof value === "string" && !/\s/.test(value) ? [value] : value)),
  z
    .array(z.string().check(savedAsUtf8), WORDS)
    .check(z.refine(([program]) => Boolean(program?.trim()), "must name a program")),
);

const url = z.string().check(
  z.trim(),
  savedAsUtf8,
  z.refine(
    (address) => /^https?:\/\/[^@/?#\s]+([/?#]\S*)?$/i.test(address) && URL.canParse(address),
    'must be an address such as "https://example.test/hook", with no user or password before its host',
  ),
);

const TIMEOUT = 'must be from "100ms" to "24h"';

export const hook = table({
  on: listOf(oneOf(HOOK_EVENTS)).check(z.minLength(1, "must name an event")),
  run: z.optional(command),
  url: z.optional(url),
  rig: z.optional(text.check(z.trim())),
  timeout: z.prefault(duration.check(z.gte(100, TIMEOUT), z.lte(DAY, TIMEOUT)), "30s"),
  retries: z._default(wholeNumber(0, 100), 12),
}).check(exactlyOne(["run", "url"]));
