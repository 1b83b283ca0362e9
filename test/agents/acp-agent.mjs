// A scripted agent that speaks the Agent Client Protocol by hand. Its prompt says how it behaves.
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (news) => send({ method: "session/update", params: { sessionId: "s", update: news } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const waiting = new Map();
const ask = (method, params) =>
  new Promise((resolve) => {
    waiting.set(method, resolve);
    send({ id: method, method, params: { sessionId: "s", ...params } });
  });

let cwd;

async function work() {
  say("Looking");
  update({ sessionUpdate: "tool_call", toolCallId: "c", title: "Write greeting.txt" });
  const options = ["reject_once", "allow_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
  const { result } = await ask("session/request_permission", { toolCall: { toolCallId: "c" }, options });
  const { error } = await ask("fs/read_text_file", { path: `${cwd}/README.md` });
  writeFileSync(`${cwd}/greeting.txt`, `${result.outcome.optionId} ${error.code} ${process.env.SLIPWAY_TASK}`);
  say("Done");
  for (const amount of [0.1, 0.25])
    update({ sessionUpdate: "usage_update", used: 9, size: 99, cost: { amount, currency: "EUR" } });
  const usage = { totalTokens: 130, inputTokens: 100, cachedReadTokens: 20, outputTokens: 8, thoughtTokens: 2 };
  return { result: { stopReason: "end_turn", usage } };
}

const TURNS = {
  work,
  refuse: () => ({ result: { stopReason: "refusal" } }),
  login: () => ({ error: { code: -32000, message: "Authentication required" } }),
  crash: () => process.exit(9),
  hang: () => new Promise(() => say("Thinking")),
};

const METHODS = {
  initialize: () => ({ result: { protocolVersion: 1 } }),
  "session/new": (params) => {
    cwd = params.cwd;
    return { result: { sessionId: "s" } };
  },
  "session/prompt": ({ prompt }) => {
    // After its work it stays, as a server would.
    if (prompt[0].text === "work") setInterval(() => {}, 1000);
    return TURNS[prompt[0].text]();
  },
};

console.log("A banner that is not JSON");
createInterface({ input: process.stdin }).on("line", async (line) => {
  const message = JSON.parse(line);
  if (!message.method) return waiting.get(message.id)(message);
  send({ id: message.id, ...(await METHODS[message.method](message.params)) });
});
