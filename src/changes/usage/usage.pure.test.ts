import { expect, test } from "vitest";
import { PRESET_TABLE } from "../agents/preset-table.ts";
import { believable } from "./report.ts";
import { totalOf } from "./total.ts";
import { describeUsage } from "./view.ts";

function hear(preset, ...events) {
  const heard = { shown: "", said: "", used: {} };
  const read = PRESET_TABLE[preset].events({
    show: (text) => (heard.shown += text),
    say: (text) => (heard.said += text),
    onUsage: (report) => (heard.used = believable(report)),
  });
  for (const event of events) read(event);
  return heard;
}

const tokens = { input: 250, cached: 40, output: 20 };
const cost = { amount: 0.5, currency: "USD" };

test("Claude Code's steps count once each, until its result replaces them", () => {
  const usage = { input_tokens: 100, cache_read_input_tokens: 20, cache_creation_input_tokens: 5, output_tokens: 10 };
  const steps = ["a", "a", "b"].map((id) => ({ type: "assistant", message: { id, usage, content: [{ text: id }] } }));
  expect(hear("claude", ...steps)).toEqual({ shown: "a\na\nb\n", said: "", used: { tokens } });
  const model = { inputTokens: 7, outputTokens: 1, cacheReadInputTokens: 2, cacheCreationInputTokens: 1 };
  const result = { type: "result", result: "b", total_cost_usd: 0.5, modelUsage: { large: model, small: model } };
  expect(hear("claude", ...steps, result)).toMatchObject({
    said: "b",
    used: { tokens: { input: 20, cached: 4, output: 2 }, cost },
  });
});

test("the other presets' counts come to mean the same", () => {
  expect(
    hear(
      "codex",
      { type: "item.started", item: { type: "command_execution", command: "ls" } },
      { type: "item.completed", item: { type: "agent_message", text: "Done" } },
      { type: "turn.completed", usage: { input_tokens: 250, cached_input_tokens: 40, output_tokens: 20 } },
    ),
  ).toEqual({ shown: "> exec ls\nDone\n", said: "Done\n", used: { tokens } });
  expect(
    hear(
      "gemini",
      { type: "message", role: "user", content: "Do it" },
      ...["Do", "ne"].map((content) => ({ type: "message", role: "assistant", content })),
      { type: "result", stats: { total_tokens: 270, input_tokens: 250, cached: 40, output_tokens: 15 } },
    ),
  ).toEqual({ shown: "Done\n", said: "Done", used: { tokens } });
  const step = (input) => ({
    type: "step_finish",
    part: { cost: 0.25, tokens: { input, output: 8, reasoning: 2, cache: { read: 20, write: 5 } } },
  });
  expect(hear("opencode", step(100), step(-50), { type: "text", part: { text: "Done" } }, step(100))).toEqual({
    shown: "Done\n",
    said: "Done\n",
    used: { tokens, cost },
  });
});

test("a number out of all reason is dropped, and the rest is kept", () => {
  for (const bad of [-1, 1e300, Number.NaN, "7", null, 0]) {
    expect(believable({ tokens: { ...tokens, input: bad }, cost })).toEqual({ cost });
    expect(believable({ tokens, cost: { ...cost, amount: bad } })).toEqual({ tokens });
  }
  expect(believable({ cost: { amount: 1, currency: "\u001b[2J" } })).toEqual({});
});

test("a total keeps currencies apart, and says how many calls it covers", () => {
  const silent = { tokens: null, cost: null };
  expect(totalOf([silent])).toBeNull();
  const paid = (amount, currency) => ({ tokens: { ...tokens, input: 1000 }, cost: { amount, currency } });
  const total = totalOf([paid(0.1, "USD"), paid(0.2, "USD"), paid(0.0004, "credits")]);
  expect(total.costs[0]).toEqual({ amount: 0.3, currency: "USD", calls: 2 });
  expect(describeUsage(total)).toBe(
    "3,000 tokens in (120 cached), 60 out; 0.30 USD for 2 of 3 calls; 0.0004 credits for 1 of 3 calls",
  );
  expect(describeUsage(totalOf([silent, { tokens, cost: null }]))).toBe(
    "250 tokens in (40 cached), 20 out for 1 of 2 calls",
  );
});
