// Streams one request to workerd, and its answer back.

import { type Agent, type ClientRequest, type IncomingMessage, type ServerResponse, request as send } from "node:http";
import { logIgnored } from "../../host/debug.ts";
import { passedOn } from "./headers.ts";
import { APP_LIMITS } from "./limits.ts";
import { sendNotice } from "./notices.ts";

export interface Upstream {
  readonly socketPath: string | undefined;
  readonly agent: Agent;
  /** Added to every answer. */
  readonly headers: readonly string[];
  /** Called on every answer: a sign of life. */
  readonly heard: () => void;
}

function sendBody(request: IncomingMessage, response: ServerResponse, outgoing: ClientRequest): void {
  let size = 0;
  request.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size <= APP_LIMITS.bodyBytes) return;
    sendNotice(response, "tooLarge");
    outgoing.destroy();
  });
  request.pipe(outgoing);
  // A visitor who is still sending may not read the answer until the rest has been taken.
  outgoing.on("close", () => request.unpipe(outgoing).resume());
}

export function forward(upstream: Upstream, request: IncomingMessage, response: ServerResponse): void {
  const { method, url: path } = request;
  const headers = passedOn(request.rawHeaders);
  const isChunked = request.headers["transfer-encoding"] !== undefined;
  const length = request.headers["content-length"];
  if (isChunked) headers.push("transfer-encoding", "chunked");
  else if (length === undefined && method !== "GET" && method !== "HEAD") headers.push("content-length", "0");
  // A body of unstated length may be left unread, and workerd then closes the connection.
  const agent = isChunked ? false : upstream.agent;
  const outgoing = send({ socketPath: upstream.socketPath, agent, method, path, headers });
  const fail = (): void => sendNotice(response, "crashed");

  let isAnswered = false;
  outgoing.on("error", () => isAnswered || fail());
  outgoing.on("response", (answer) => {
    upstream.heard();
    if (response.headersSent) return;
    isAnswered = true;
    answer.on("error", fail);
    try {
      response.writeHead(answer.statusCode ?? 502, passedOn(answer.rawHeaders, upstream.headers.slice()));
    } catch (error) {
      // Node refuses some headers that workerd sends, and a throw here would end the server.
      logIgnored("Node refuses the app's headers", error);
      return void response.destroy();
    }
    // A stream of events may send nothing for a long time.
    if (answer.headers["content-length"] === undefined) response.flushHeaders();
    answer.pipe(response);
  });
  // Does nothing to an exchange that has ended, whose connection is back with the agent.
  response.on("close", () => outgoing.destroy());
  if (isChunked || Number(length) > 0) sendBody(request, response, outgoing);
  else outgoing.end();
}
