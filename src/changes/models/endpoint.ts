// Anthropic and OpenAI-compatible endpoints. This file brings in the SDK, so it is only ever imported on demand.

import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, generateText, type LanguageModel, RetryError } from "ai";
import { explain, SlipwayError } from "../../host/errors.ts";
import { readUpTo } from "../../host/files/read-up-to.ts";
import type { Environment } from "../../host/host.ts";
import { proxiedFetch } from "../../host/proxy.ts";
import type { OnUsage } from "../usage/report.ts";
import type { Endpoint } from "./endpoint-settings.ts";
import { modelFailed, REPLY_LIMIT, TOO_LONG } from "./reply.ts";

interface Call {
  readonly env: Environment;
  readonly prompt: string;
  readonly retries: number;
  readonly onUsage: OnUsage | undefined;
  readonly signal: AbortSignal;
}

/** Anthropic's API requires a limit. Others choose their own, which a small local model may need. */
const ANTHROPIC_OUTPUT_TOKENS = 8192;

// The SDK would print its warnings on stdout, which is for answers.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** Follows no redirect, which would carry the key elsewhere, and stops reading at the limit. */
const guardedFetch =
  (label: string, env: Environment): typeof fetch =>
  async (input, init) => {
    const response = await proxiedFetch(env, String(input), { ...init, redirect: "manual" });
    const bytes = response.body ? await readUpTo(response.body, REPLY_LIMIT) : Buffer.alloc(0);
    if (!bytes) throw modelFailed(label, `${TOO_LONG}.`);
    return new Response(bytes.length > 0 ? bytes : null, response);
  };

function connect({ label, provider, name, url, key }: Endpoint, env: Environment): LanguageModel {
  const options = { baseURL: url, fetch: guardedFetch(label, env) };
  // Given no key at all, the Anthropic provider would take one from this process's environment.
  if (provider === "anthropic") return createAnthropic({ ...options, apiKey: key ?? "" })(name);
  return createOpenAICompatible({ ...options, name: provider, ...(key && { apiKey: key }) })(name);
}

const addressHint = (url: string): string =>
  `Slipway asked ${url}. Check \`provider\`, \`base_url\` and \`name\` under [model].`;

function describe({ label, provider, key }: Endpoint, thrown: unknown): SlipwayError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  if (error instanceof SlipwayError) return error;
  const call = APICallError.isInstance(error) ? error : undefined;
  const status = call?.statusCode;
  const { message } = explain(error);
  const problem = `${status ? `answered ${status}` : "failed"}: ${key ? message.replaceAll(key, "[key]") : message}`;
  if (call && status === 200) {
    const api = provider === "anthropic" ? "Anthropic's Messages API" : "the Chat Completions API";
    return modelFailed(label, `${problem}. That is not a whole reply of ${api}.`, addressHint(call.url));
  }
  if (call && status === 404) return modelFailed(label, problem, addressHint(call.url));
  if (status !== 401 && status !== 403) return modelFailed(label, problem);
  return modelFailed(label, problem, "Check the key in the variable that `api_key_env` names under [model].");
}

export async function askEndpoint(
  endpoint: Endpoint,
  { env, prompt, retries, onUsage, signal }: Call,
): Promise<string> {
  try {
    const { text, usage } = await generateText({
      model: connect(endpoint, env),
      prompt,
      maxRetries: retries,
      abortSignal: signal,
      ...(endpoint.provider === "anthropic" && { maxOutputTokens: ANTHROPIC_OUTPUT_TOKENS }),
    });
    const { inputTokens: input = 0, inputTokenDetails, outputTokens: output = 0 } = usage;
    onUsage?.({ tokens: { input, cached: inputTokenDetails.cacheReadTokens ?? 0, output } });
    return text;
  } catch (error) {
    throw describe(endpoint, error);
  }
}
