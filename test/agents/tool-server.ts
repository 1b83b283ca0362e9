// A scripted model behind three makers' APIs. It has an agent call tools, one at a time, then says its piece.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** What every answer says that it used, in each maker's own terms. */
export const TOKENS = { input: 125, cached: 20, output: 10 };

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : content);

/** `script.next` gets the results so far, and gives the next `[tool, input]`. A `script.command` is one shell call. */
function nextCall(script, results, tools, shell) {
  if (tools.length === 0) return undefined;
  const [wanted, input] = (script.next ? script.next(results) : script.command && results.length === 0 && shell) || [];
  // Each host has its own prefix for a server's tools.
  const tool = wanted && tools.find(({ name }) => new RegExp(`(^|_)${wanted}$`, "i").test(name));
  return tool && { ...tool, input, id: `call_${results.length}` };
}

function anthropic(body, script) {
  const { command, answer } = script;
  const blocks = body.messages.flatMap(({ content }) => content);
  const results = blocks.filter(({ type }) => type === "tool_result").map(({ content }) => textOf(content));
  const calls = nextCall(script, results, body.tools ?? [], ["bash", { command, description: "Do the task" }]);
  const [block, delta] = calls
    ? [
        { type: "tool_use", id: calls.id, name: calls.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(calls.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: answer },
      ];
  const usage = { input_tokens: 100, cache_read_input_tokens: 20, cache_creation_input_tokens: 5, output_tokens: 10 };
  const message = {
    id: `msg_${body.messages.length}`,
    type: "message",
    role: "assistant",
    model: body.model,
    content: [],
    usage,
  };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: calls ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openai(body, script) {
  const results = body.input.filter(({ type }) => type === "function_call_output").map(({ output }) => textOf(output));
  const tools = (body.tools ?? []).flatMap(
    (tool) => tool.tools?.map((each) => ({ ...each, namespace: tool.name })) ?? tool,
  );
  const calls = nextCall(script, results, tools, ["exec_command", { cmd: script.command }]);
  const { id, name, namespace, input } = calls ?? {};
  const item = calls
    ? { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) }
    : { type: "message", id: "msg_1", role: "assistant", content: [{ type: "output_text", text: script.answer }] };
  const usage = {
    input_tokens: 125,
    input_tokens_details: { cached_tokens: 20 },
    output_tokens: 10,
    total_tokens: 135,
  };
  return [
    { type: "response.created", response: { id: "resp_1" } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id: "resp_1", usage } },
  ];
}

function google(body, script) {
  const responses = body.contents
    .flatMap(({ parts }) => parts)
    .flatMap((part) => part.functionResponse?.response ?? []);
  const results = responses.map(({ output, error }) => output ?? error);
  const tools = (body.tools ?? []).flatMap(({ functionDeclarations }) => functionDeclarations ?? []);
  const calls = nextCall(script, results, tools, ["run_shell_command", { command: script.command }]);
  const part = calls ? { functionCall: { name: calls.name, args: calls.input } } : { text: script.answer };
  const usageMetadata = {
    promptTokenCount: 125,
    cachedContentTokenCount: 20,
    candidatesTokenCount: 10,
    totalTokenCount: 135,
  };
  return [{ usageMetadata, candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

const APIS = { "/messages": anthropic, "/responses": openai, ":streamGenerateContent": google };

/** Change `script` to change what it does next. With `status`, it refuses every request. */
export async function toolServer(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const [, api] = Object.entries(APIS).find(([end]) => request.url.split("?")[0].endsWith(end)) ?? [];
    if (!api || request.method !== "POST") return response.writeHead(404).end();
    requests.push({ headers: JSON.stringify(request.headers), body });
    if (script.status) {
      const error = { type: "invalid_request_error", code: script.status, message: script.answer };
      return response
        .writeHead(script.status, { "content-type": "application/json" })
        .end(JSON.stringify({ type: "error", error }));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api(JSON.parse(body), script)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests, script };
}
