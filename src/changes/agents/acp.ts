// One turn of the Agent Client Protocol, version 1. Loaded on demand.
import { PassThrough } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import {
  type AnyMessage,
  client,
  type InitializeRequest,
  methods,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
  type StopReason,
  type Stream,
} from "@agentclientprotocol/sdk";
import * as z from "zod/mini";
import type { StepResult } from "../../checks/executors/executor.ts";
import { explain } from "../../host/errors.ts";
import { SECOND } from "../../host/values/duration.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { count, countOrZero, type OnUsage, type Report } from "../usage/report.ts";
import { jsonLines } from "./json-lines.ts";
import type { StartAgent } from "./launch.ts";

/** How long an agent may take to exit once its input has ended. */
const GRACE_MS = SECOND;
const MOST_UNREAD_BYTES = 8 * 1024 * 1024;

export interface Turn {
  readonly cwd: string;
  readonly prompt: string;
  readonly output: (chunk: Buffer) => void;
  readonly onUsage: OnUsage;
  readonly signal?: AbortSignal;
}

/** The executor decides what an agent can do, and nobody is there to ask. */
function allow({ options }: RequestPermissionRequest): RequestPermissionResponse {
  const option =
    options.find(({ kind }) => kind === "allow_once") ?? options.find(({ kind }) => kind === "allow_always");
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

/** A message comes in pieces, so a line of Slipway's own may have to end the agent's first. */
function transcript(output: Turn["output"]) {
  let isMidLine = false;
  function text(words: string): void {
    if (!words) return;
    isMidLine = !words.endsWith("\n");
    output(Buffer.from(words));
  }
  const line = (words: string): void => text(`${isMidLine ? "\n" : ""}${words && `${oneLine(clip(words, 500))}\n`}`);
  function update(news: SessionUpdate): void {
    if (news.sessionUpdate === "tool_call") line(`> ${news.title}`);
    if (news.sessionUpdate === "agent_message_chunk" && news.content.type === "text") text(news.content.text);
  }
  return { line, update };
}

/** Not yet a stable part of the protocol. */
const turnUsage = z.object({
  usage: z.object({
    ...{ totalTokens: count, inputTokens: count, outputTokens: count },
    ...{ thoughtTokens: countOrZero, cachedReadTokens: countOrZero, cachedWriteTokens: countOrZero },
  }),
});

function tokensOf(answer: object): Report {
  const usage = turnUsage.safeParse(answer).data?.usage;
  if (!usage) return {};
  const { totalTokens, inputTokens, outputTokens, thoughtTokens, cachedReadTokens: cached, cachedWriteTokens } = usage;
  // Gemini CLI counts cached tokens among the input, and OpenCode beside it. The total tells which.
  const apart = inputTokens + cached + cachedWriteTokens;
  const input = apart + outputTokens <= totalTokens ? apart : inputTokens;
  return { tokens: { input, cached, output: outputTokens + thoughtTokens } };
}

/** Offers no files and no terminal: Slipway would serve those outside the executor. */
function converse(
  stream: Stream,
  { cwd, prompt, onUsage }: Turn,
  show: (update: SessionUpdate) => void,
): Promise<StopReason> {
  return client({ name: "slipway" })
    .onRequest(methods.client.session.requestPermission, ({ params }) => allow(params))
    .onNotification(methods.client.session.update, ({ params: { update } }) => {
      // Its `used` is how full the context is, not what was consumed.
      if (update.sessionUpdate === "usage_update") onUsage({ cost: update.cost ?? undefined });
      else show(update);
    })
    .connectWith(stream, async (agent) => {
      const hello: InitializeRequest = { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} };
      const { protocolVersion } = await agent.request(methods.agent.initialize, hello);
      if (protocolVersion !== PROTOCOL_VERSION) {
        throw new Error(`it speaks version ${protocolVersion} of the protocol, and Slipway speaks ${PROTOCOL_VERSION}`);
      }
      const { sessionId } = await agent.request(methods.agent.session.new, { cwd, mcpServers: [] });
      const answer = await agent.request(methods.agent.session.prompt, {
        sessionId,
        prompt: [{ type: "text", text: prompt }],
      });
      onUsage(tokensOf(answer));
      // The handlers of the last updates may still be due.
      await setImmediate();
      return answer.stopReason;
    });
}

function describeError(error: unknown): string {
  const { message } = explain(error);
  if (!(error instanceof RequestError)) return message;
  if (error.code === RequestError.authRequired().code)
    return `${message}. Grant its login with \`env\` or \`read\` under [agent]`;
  return error.data === undefined ? message : `${message} ${JSON.stringify(error.data)}`;
}

/** The status is 0 only when the agent ended its turn by itself. */
export async function runAcp(start: StartAgent, turn: Turn): Promise<StepResult> {
  const { output, signal } = turn;
  const { line, update } = transcript(output);
  const input = new PassThrough();
  const incoming = new PassThrough({ objectMode: true });
  const lines = jsonLines((message) => incoming.writable && incoming.write(message), output);
  const stream: Stream = {
    readable: ReadableStream.from<AnyMessage>(incoming),
    writable: new WritableStream({
      write(message) {
        if (input.writableLength > MOST_UNREAD_BYTES) throw new Error("it does not read its input");
        if (input.writable) input.write(`${JSON.stringify(message)}\n`);
      },
    }),
  };
  const dismissal = new AbortController();
  const stop = AbortSignal.any([dismissal.signal, ...(signal ? [signal] : [])]);
  const ended = start({ input, stdout: lines.write, output, signal: stop }).finally(() => {
    lines.flush();
    incoming.end();
  });
  const problem = await converse(stream, turn, update).then(
    (reason) => (reason === "end_turn" ? undefined : `it stopped with "${reason}"`),
    describeError,
  );
  input.end();
  await Promise.race([ended, sleep(GRACE_MS, undefined, { ref: false })]);
  dismissal.abort();
  const result = await ended;
  line("");
  if (signal?.aborted) return { kind: "cancelled" };
  if (problem === undefined) return { kind: "exited", status: 0 };
  if (result.kind === "timed-out" || result.kind === "lost") return result;
  line(`[slipway: the agent did not finish its turn: ${problem}]`);
  return { kind: "exited", status: (result.kind === "exited" && result.status) || 1 };
}
