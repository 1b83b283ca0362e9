import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";

const ENVELOPES = {
  "/v1/messages": (text) => ({
    ...{ id: "msg_1", type: "message", role: "assistant", stop_reason: "end_turn" },
    content: [{ type: "text", text }],
    usage: { input_tokens: 100, cache_read_input_tokens: 20, cache_creation_input_tokens: 5, output_tokens: 10 },
  }),
  "/v1/chat/completions": (content) => ({
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: { prompt_tokens: 125, prompt_tokens_details: { cached_tokens: 20 }, completion_tokens: 10 },
  }),
};

/**
 * A scripted model on loopback, with Anthropic's and OpenAI's routes. `answer(call, response)` gives the model's
 * text, or nothing when it sees to the response itself.
 */
export async function modelServer(answer) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const { content } = body.messages.at(-1);
    const call = { path: request.url, headers: request.headers, body, prompt: content[0].text ?? content };
    calls.push(call);
    const text = await answer(call, response);
    if (text === undefined) return;
    response.setHeader("content-type", "application/json").end(JSON.stringify(ENVELOPES[call.path](text)));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  const url = `http://127.0.0.1:${server.address().port}`;
  const settings = (provider = "openai-compatible", base = `${url}/v1`) =>
    `[model]\nprovider = "${provider}"\nname = "scripted"\nbase_url = "${base}"\n`;
  return { url, calls, settings, close };
}

/** A scripted model that is a real subprocess. It gives `replies` in turn, and then repeats the last. */
export function modelCommand(world, replies) {
  const [script, log] = [join(world.root, "model.cjs"), join(world.root, "model-calls")];
  const texts = replies.map((reply) => (typeof reply === "string" ? reply : JSON.stringify(reply)));
  world.write(world.root, {
    "model-calls": "",
    "model.cjs": `const fs = require("node:fs");
      const [log, replies] = ${JSON.stringify([log, texts])};
      const turn = fs.readFileSync(log, "utf8").split("\\n").length - 1;
      const call = { prompt: fs.readFileSync(0, "utf8"), env: process.env, cwd: process.cwd(), files: fs.readdirSync(".") };
      fs.appendFileSync(log, JSON.stringify(call) + "\\n");
      process.stdout.write(replies[turn] ?? replies.at(-1));`,
  });
  return {
    settings: `[model]\ncommand = ${JSON.stringify([process.execPath, script])}\n`,
    calls: () => readFileSync(log, "utf8").split("\n").filter(Boolean).map(JSON.parse),
  };
}
