import * as z from "zod/mini";
import { count, countOrZero } from "../../usage/report.ts";
import { describeCall, type EventReader } from "./reader.ts";

const problem = z.object({ message: z.string() });

const words = z.discriminatedUnion("type", [
  z.object({ type: z.literal("item.started"), item: z.object({ command: z.string() }) }),
  z.object({
    type: z.literal("item.completed"),
    item: z.discriminatedUnion("type", [
      z.object({ type: z.literal("agent_message"), text: z.string() }),
      z.object({ type: z.literal("file_change"), changes: z.array(z.object({ kind: z.string(), path: z.string() })) }),
      z.extend(problem, { type: z.literal("error") }),
    ]),
  }),
  z.extend(problem, { type: z.literal("error") }),
  z.object({ type: z.literal("turn.failed"), error: problem }),
]);

/** The cached tokens are among the input, and reasoning is among the output. */
const total = z.object({
  type: z.literal("turn.completed"),
  usage: z.object({ input_tokens: count, cached_input_tokens: countOrZero, output_tokens: count }),
});

export const readCodex: EventReader = ({ show, say, onUsage }) => {
  let lastError = "";
  return (event) => {
    const { data } = words.safeParse(event);
    if (data?.type === "item.started") show(describeCall("exec", data.item));
    if (data?.type === "error" || data?.type === "turn.failed") {
      const { message } = data.type === "error" ? data : data.error;
      if (message !== lastError) show(`${message}\n`);
      lastError = message;
    }
    const item = data?.type === "item.completed" ? data.item : undefined;
    if (item?.type === "error") show(`${item.message}\n`);
    if (item?.type === "agent_message") for (const tell of [show, say]) tell(`${item.text}\n`);
    if (item?.type === "file_change")
      for (const { kind, path } of item.changes) show(describeCall(kind, { file_path: path }));

    const usage = total.safeParse(event).data?.usage;
    if (usage)
      onUsage({
        tokens: { input: usage.input_tokens, cached: usage.cached_input_tokens, output: usage.output_tokens },
      });
  };
};
