// Carries a port on the step's private loopback to the proxy's Unix socket. It runs inside the sandbox with the
// step's own rights, so it decides nothing that matters: a step that ends or replaces it only loses its network.
import { shellWord } from "../../host/values/text.ts";

/** Below the ports that the kernel hands out, and no well-known one. */
export const BRIDGE_PORT = 31_287;
export const BRIDGE_FILE = "bridge.cjs";
export const SOCKET_FILE = "proxy.sock";

/** A request for a loopback port on which the step itself listens stays inside. */
export const BRIDGE_SOURCE = String.raw`
const { closeSync, writeSync } = require("node:fs");
const http = require("node:http");
const { connect } = require("node:net");
const { pipeline } = require("node:stream");

// Clean-up scripts end every process named "node".
process.title = "slipway-bridge";
const outside = () => connect({ path: __dirname + "/${SOCKET_FILE}", allowHalfOpen: true });

function inside(url) {
  if (!URL.canParse(url)) return undefined;
  const { hostname, port } = new URL(url);
  if (!/^(localhost\.?|127(\.\d+){3}|\[::1\])$/.test(hostname)) return undefined;
  const host = hostname.replace(/^\[|[\].]$/g, "");
  return new Promise((resolve) => {
    const socket = connect({ host, port: Number(port || 80), allowHalfOpen: true }, () => resolve(socket));
    socket.on("error", () => resolve(undefined));
  });
}

async function forward(request, response) {
  const own = await inside(request.url);
  const path = own ? request.url.replace(/^\w+:\/\/[^/?]*\/?/, "/") : request.url;
  const createConnection = () => own ?? outside();
  const sent = http.request({ createConnection, path, method: request.method, headers: request.rawHeaders });
  sent.on("error", () => response.headersSent || response.destroy());
  sent.on("response", (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode, answer.rawHeaders), () => {});
  });
  response.on("close", () => sent.destroy());
  request.pipe(sent);
}

async function tunnel(request, client, head) {
  client.on("error", () => {});
  const own = await inside("http://" + request.url);
  const far = own ?? outside();
  if (own) client.write("HTTP/1.1 200 Connection Established\r\n\r\n");
  else far.write("CONNECT " + request.url + " HTTP/1.1\r\nHost: " + request.url + "\r\n\r\n", "latin1");
  far.write(head);
  pipeline(client, far, () => {});
  pipeline(far, client, () => {});
}

// One odd request must not cost the step its network.
process.on("uncaughtException", (error) => console.error("[slipway: the bridge to the proxy: " + error.message + "]"));
const server = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, forward).on("connect", tunnel);
server.listen(${BRIDGE_PORT}, "127.0.0.1", () => {
  const greeting = outside().end().resume();
  greeting.on("error", (error) => {
    server.close();
    throw error;
  });
  greeting.on("end", () => {
    writeSync(3, "ready");
    closeSync(3);
  });
});
`;

/**
 * A shell script that starts the bridge, waits until it listens, and then becomes the step.
 * `node` is the command that starts Node inside, and `folder` is where the step sees the proxy's folder.
 */
export function withBridge(run: string, node: readonly string[], folder: string): string {
  const bridge = [...node, `${folder}/${BRIDGE_FILE}`].map(shellWord).join(" ");
  const start = `(unset NODE_OPTIONS NODE_USE_ENV_PROXY; exec ${bridge} 3>&1 >/dev/null </dev/null) &`;
  return `[ "$( ${start} )" = ready ] && exec /bin/sh -c -- ${shellWord(run)}`;
}
