import * as z from "zod/mini";
import { count, countOrZero } from "../../usage/report.ts";
import { describeCall, type EventReader, parameters } from "./reader.ts";

const words = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_name: z.string(), parameters }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("result"), error: z.optional(z.object({ message: z.string() })) }),
]);

const total = z.object({
  type: z.literal("result"),
  stats: z.object({ total_tokens: countOrZero, input_tokens: count, cached: countOrZero, output_tokens: count }),
});

/** Its messages come in pieces, with no line break at the end. */
export const readGemini: EventReader =
  ({ show, say, onUsage }) =>
  (event) => {
    const { data } = words.safeParse(event);
    if (data?.type === "message") for (const tell of [show, say]) tell(data.content);
    if (data?.type === "tool_use") show(`\n${describeCall(data.tool_name, data.parameters)}`);
    if (data?.type === "error") show(`\n${data.message}\n`);
    if (data?.type === "result") show(data.error ? `\n${data.error.message}\n` : "\n");

    const stats = total.safeParse(event).data?.stats;
    if (!stats) return;
    const { total_tokens, input_tokens: input, cached, output_tokens } = stats;
    // Its thoughts are only in the total.
    onUsage({ tokens: { input, cached, output: Math.max(output_tokens, total_tokens - input) } });
  };
