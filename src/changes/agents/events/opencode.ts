import * as z from "zod/mini";
import { amount, count, countOrZero } from "../../usage/report.ts";
import { addTokens, NO_TOKENS } from "../../usage/total.ts";
import { describeCall, type EventReader, parameters } from "./reader.ts";

const words = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal("tool_use"),
    part: z.object({ tool: z.string(), state: z.object({ input: parameters }) }),
  }),
  z.object({
    type: z.literal("error"),
    error: z.object({
      name: z.optional(z.string()),
      data: z.optional(z.object({ message: z.optional(z.string()) })),
    }),
  }),
]);

/** No count includes another. */
const step = z.object({
  type: z.literal("step_finish"),
  part: z.object({
    cost: amount,
    tokens: z.object({
      ...{ input: count, output: count, reasoning: countOrZero },
      cache: z.object({ read: count, write: count }),
    }),
  }),
});

export const readOpenCode: EventReader = ({ show, say, onUsage }) => {
  let [tokens, spent] = [NO_TOKENS, 0];
  return (event) => {
    const { data } = words.safeParse(event);
    if (data?.type === "text") for (const tell of [show, say]) tell(`${data.part.text}\n`);
    if (data?.type === "tool_use") show(describeCall(data.part.tool, data.part.state.input));
    if (data?.type === "error") show(`${data.error.data?.message ?? data.error.name ?? "It failed."}\n`);

    const part = step.safeParse(event).data?.part;
    if (!part) return;
    const { input, output, reasoning, cache } = part.tokens;
    tokens = addTokens(tokens, {
      input: input + cache.read + cache.write,
      cached: cache.read,
      output: output + reasoning,
    });
    spent += part.cost;
    onUsage({ tokens, cost: { amount: spent, currency: "USD" } });
  };
};
