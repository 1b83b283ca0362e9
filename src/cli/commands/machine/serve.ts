import { refusal } from "../../../host/errors.ts";
import { oneLine } from "../../../host/values/text.ts";
import { DEFAULT_PORT, parsePort } from "../../../http/port.ts";
import type { Command } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const serve: Command<{ port?: string; host?: string; untilStop?: boolean }> = {
  name: "serve",
  summary: "Serve the dashboard, the HTTP API and the projects' apps, until it is ended",
  description:
    "It prints a link that signs you in. It also keeps the runner alive and queues labelled requests, as `watch` does. Ending it ends the apps, and disturbs no run.",
  options: {
    "--port <number>": `listen on this port; 0 picks a free one (default: ${DEFAULT_PORT})`,
    "--host <address>": "listen on this address instead of loopback; nothing is encrypted",
    "--until-stop": "let `slipway stop` end it, and another `serve` take its place",
  },
  examples: ["slipway serve", "slipway serve --port 0 --json"],
  async run({ host, terminal, options: { port: wanted, host: address, untilStop, json } }) {
    const port = wanted === undefined ? DEFAULT_PORT : parsePort(wanted);
    // To Node an empty address means every address.
    if (address?.trim() === "") throw refusal("usage", "--host is empty.", "Leave it out to listen on loopback.");
    const signal = endingSignal();
    const server = await import("../../../http/server.ts");
    const { signInLink } = await import("../../../http/token.ts");
    await server.serve(host, {
      port,
      background: untilStop,
      address: address?.toLowerCase().replace(/^\[(.+)\]$/, "$1"),
      signal,
      onNews: (news) => terminal.note(oneLine(news)),
      onListening(url, token) {
        terminal.answer(
          json ? JSON.stringify({ data: { url } }) : `Serving at ${url}\nSign in:   ${signInLink(url, token)}`,
        );
      },
    });
    return undefined;
  },
};
