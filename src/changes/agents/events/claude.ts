import * as z from "zod/mini";
import { count, countOrZero } from "../../usage/report.ts";
import { addTokens, NO_TOKENS } from "../../usage/total.ts";
import { describeCall, type EventReader, parameters } from "./reader.ts";

const block = z.object({ text: z.optional(z.string()), name: z.optional(z.string()), input: parameters });

const words = z.discriminatedUnion("type", [
  z.object({ type: z.literal("assistant"), message: z.object({ content: z.array(block) }) }),
  z.object({ type: z.literal("system"), subtype: z.literal("api_retry"), error: z.string() }),
  z.object({ type: z.literal("result"), result: z.optional(z.string()), errors: z.optional(z.array(z.string())) }),
]);

const step = z.object({
  type: z.literal("assistant"),
  // Subagents' steps interleave. The result has them.
  parent_tool_use_id: z.optional(z.null()),
  message: z.object({
    id: z.string(),
    usage: z.object({
      ...{ input_tokens: count, output_tokens: count },
      ...{ cache_read_input_tokens: countOrZero, cache_creation_input_tokens: countOrZero },
    }),
  }),
});

const ofModel = z.object({
  ...{ inputTokens: count, outputTokens: count },
  ...{ cacheReadInputTokens: countOrZero, cacheCreationInputTokens: countOrZero },
});
const total = z.object({
  type: z.literal("result"),
  total_cost_usd: z.number(),
  modelUsage: z.record(z.string(), ofModel),
});

/** The steps' tokens stand in until the result, which a run that is cut short never prints. */
export const readClaude: EventReader = ({ show, say, onUsage }) => {
  let [tokens, lastStep] = [NO_TOKENS, ""];
  return (event) => {
    const { data } = words.safeParse(event);
    if (data?.type === "system") show(`The model's endpoint failed (${data.error}). Trying again.\n`);
    if (data?.type === "assistant")
      for (const { text, name, input } of data.message.content)
        show(name ? describeCall(name, input) : text ? `${text}\n` : "");
    if (data?.type === "result") {
      for (const error of data.errors ?? []) show(`${error}\n`);
      say(data.result ?? "");
    }

    const message = step.safeParse(event).data?.message;
    // Each block of a message is an event, with the same usage.
    if (message && message.id !== lastStep) {
      const {
        input_tokens,
        cache_read_input_tokens: cached,
        cache_creation_input_tokens,
        output_tokens,
      } = message.usage;
      const input = input_tokens + cached + cache_creation_input_tokens;
      [tokens, lastStep] = [addTokens(tokens, { input, cached, output: output_tokens }), message.id];
      onUsage({ tokens });
    }

    const result = total.safeParse(event).data;
    if (!result) return;
    const models = Object.values(result.modelUsage).map((model) => ({
      input: model.inputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens,
      cached: model.cacheReadInputTokens,
      output: model.outputTokens,
    }));
    onUsage({ tokens: models.reduce(addTokens, NO_TOKENS), cost: { amount: result.total_cost_usd, currency: "USD" } });
  };
};
