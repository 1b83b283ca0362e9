import { refusal } from "../../../host/errors.ts";
import { oneLine } from "../../../host/values/text.ts";
import * as server from "../../../http/server.ts";
import { signInLink } from "../../../http/token.ts";
import { DEFAULT_PORT, parsePort } from "../../../operations/machine/port.ts";
import type { Run } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const run: Run<{ port?: string; host?: string; untilStop?: boolean }> = async ({
  host,
  terminal,
  options: { port: wanted, host: address, untilStop, json },
}) => {
  const port = wanted === undefined ? DEFAULT_PORT : parsePort(wanted);
  // To Node an empty address means every address.
  if (address?.trim() === "") throw refusal("usage", "--host is empty.", "Leave it out to listen on loopback.");
  const signal = endingSignal();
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
};
