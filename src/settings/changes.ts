// `[agent]`, `[model]` and `[changes]` in the host settings.
import * as z from "zod/mini";
import {
  duration,
  grantedPath,
  listOf,
  oneOf,
  optionalTable,
  table,
  text,
  variableName,
  wholeNumber,
} from "./typed-file.ts";

export const PRESETS = ["claude", "codex", "gemini", "opencode"] as const;
export type PresetName = (typeof PRESETS)[number];

const words = listOf(z.string()).check(z.refine(([program]) => Boolean(program?.trim()), "must name a program"));

export const exactlyOne = (keys: readonly string[]) =>
  z.refine<Record<string, unknown>>(
    (given) => keys.filter((key) => given[key] !== undefined).length === 1,
    `needs exactly one of ${keys.map((key) => `\`${key}\``).join(", ")}`,
  );

const grants = { read: z._default(listOf(grantedPath), []), env: z._default(listOf(variableName), []) };

export const agent = table({
  command: z.optional(words),
  preset: z.optional(oneOf(PRESETS)),
  acp: z.optional(words),
  ...grants,
}).check(exactlyOne(["command", "preset", "acp"]));

export const MODEL_TIMEOUT_MINUTES = 5;

const isPlainAddress = (value: string): boolean => /^https?:\/\/[^@?#]+$/i.test(value.trim()) && URL.canParse(value);

export const model = table({
  command: z.optional(words),
  preset: z.optional(oneOf(PRESETS)),
  provider: z.optional(oneOf(["anthropic", "openai-compatible", "openai"])),
  name: z.optional(text),
  base_url: z.optional(
    text.check(
      z.refine(isPlainAddress, 'must be an address such as "http://localhost:11434/v1", with no password or query'),
    ),
  ),
  api_key_env: z.optional(variableName),
  env: grants.env,
  timeout: z.prefault(duration, `${MODEL_TIMEOUT_MINUTES}m`),
}).check(
  exactlyOne(["command", "preset", "provider"]),
  z.refine(({ provider, name }) => !provider || name !== undefined, "needs the model's `name` for a provider"),
  z.refine(
    ({ provider, base_url }) => provider !== "openai-compatible" || base_url !== undefined,
    "needs a `base_url` for an OpenAI-compatible provider",
  ),
);

export const changes = optionalTable({
  parallel: z._default(wholeNumber(1, 64), 3),
  repairs: z._default(wholeNumber(0, 20), 2),
  agent_calls: z._default(wholeNumber(1, 1000), 40),
  timeout: z.prefault(duration, "2h"),
});
