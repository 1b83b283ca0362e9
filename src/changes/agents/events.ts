// In their text modes these agents do not say what they are doing, so their JSON events are turned into text.
import * as z from "zod/mini";
import { clip, oneLine } from "../../host/values/text.ts";

const parameters = z.optional(z.record(z.string(), z.unknown()));

function describeCall(tool: string, given: z.output<typeof parameters> = {}): string {
  const subject = [given.command, given.file_path, given.pattern, given.url].find((it) => typeof it === "string");
  return `> ${oneLine(clip(`${tool} ${subject ?? ""}`.trim(), 200))}\n`;
}

const block = z.object({ text: z.optional(z.string()), name: z.optional(z.string()), input: parameters });

const claudeEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("assistant"), message: z.object({ content: z.array(block) }) }),
  z.object({ type: z.literal("system"), subtype: z.literal("api_retry"), error: z.string() }),
  z.object({ type: z.literal("result"), errors: z.array(z.string()) }),
]);

export function describeClaudeEvent(value: object): string {
  const { data } = claudeEvent.safeParse(value);
  if (data?.type === "system") return `The model's endpoint failed (${data.error}). Trying again.\n`;
  if (data?.type === "result") return data.errors.map((error) => `${error}\n`).join("");
  const blocks = data?.message.content ?? [];
  return blocks.map(({ text, name, input }) => (name ? describeCall(name, input) : text ? `${text}\n` : "")).join("");
}

const geminiEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("message"), role: z.literal("assistant"), content: z.string() }),
  z.object({ type: z.literal("tool_use"), tool_name: z.string(), parameters }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("result"), error: z.optional(z.object({ message: z.string() })) }),
]);

/** Its messages come in pieces, with no line break at the end. */
export function describeGeminiEvent(value: object): string {
  const { data } = geminiEvent.safeParse(value);
  if (data?.type === "tool_use") return `\n${describeCall(data.tool_name, data.parameters)}`;
  if (data?.type === "error") return `\n${data.message}\n`;
  if (data?.type === "result") return data.error ? `\n${data.error.message}\n` : "\n";
  return data?.content ?? "";
}
