import type { Host } from "../../../host/host.ts";
import { ensureServer } from "../../../http/background.ts";
import { loadToken, signInLink } from "../../../http/token.ts";
import type { Server } from "../../../store/processes/server.ts";
import type { Terminal } from "../../terminal.ts";

export async function announceServer(host: Host, terminal: Terminal, port: number | undefined): Promise<Server> {
  const server = await ensureServer(host, port);
  if (server.started) {
    terminal.note(`Serving at ${server.url} in the background, until \`slipway stop\`.`);
    // The link holds the token, so it goes into no log.
    if (terminal.isLive()) terminal.note(`Dashboard: ${signInLink(server.url, await loadToken(host))}`);
  } else if (port && port !== server.port)
    host.warn(`--port is not used: this home is already served at ${server.url}.`);
  else terminal.note(`Using the server at ${server.url}.`);
  return server;
}
