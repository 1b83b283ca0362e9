import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { watchLabels } from "../gate/requests/watch.ts";
import { explain, refusal, type SlipwayError } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { SECOND } from "../host/values/duration.ts";
import { stopBackgroundServer, untilStopped } from "../operations/machine/background-server.ts";
import { Inspections } from "../operations/rigs/inspections.ts";
import { createRouter } from "../projects/app/router.ts";
import { keepRunner } from "../runner/keep.ts";
import { database } from "../store/database/database.ts";
import { acquireLock, type Lock } from "../store/processes/locks.ts";
import { recordServer, runningServer, SERVE_LOCK } from "../store/processes/server.ts";
import { createApi } from "./api.ts";
import { offerCanonicals } from "./canonicals.ts";
import { destinationOf } from "./destination.ts";
import { Events } from "./events.ts";
import { listen } from "./listen.ts";
import { statusOf } from "./status.ts";
import { loadTokens, withoutToken } from "./token.ts";

export interface ServeOptions {
  readonly port: number;
  /** By default both loopback addresses. */
  readonly address?: string;
  /** Whether `slipway stop` ends it too. */
  readonly background?: boolean;
  readonly signal: AbortSignal;
  readonly onListening: (url: string, token: string) => void;
  readonly onNews: (news: string) => void;
}

/** On every answer but an app's. Screenshots need the token, so the page shows them from blobs. */
const HEADERS = new Map([
  [
    "Content-Security-Policy",
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob: data:; " +
      "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  ],
  ["X-Frame-Options", "DENY"],
  ["X-Content-Type-Options", "nosniff"],
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Resource-Policy", "same-origin"],
  ["Referrer-Policy", "same-origin"],
  ["Cache-Control", "no-store"],
]);

function refuse(response: ServerResponse, error: SlipwayError): void {
  response.writeHead(statusOf(error), { "Content-Type": "application/json" }).end(JSON.stringify({ error }));
}

function unreadable(): Response {
  const error = refusal("bad_request", "The request's address cannot be read.", "GET /openapi.json lists the routes.");
  return Response.json({ error }, { status: statusOf(error) });
}

/** Serves until `signal` aborts. The runner outlives it, so no run is disturbed. */
export async function serve(caller: Host, options: ServeOptions): Promise<void> {
  const { port, address, background, onListening, onNews } = options;
  const stopped = new AbortController();
  const signal = AbortSignal.any([options.signal, stopped.signal]);
  const host = withoutToken(caller);
  // Makes the home, with its private mode, before the token goes into it.
  database(host);
  const { token, fetchToken } = await loadTokens(caller);
  const router = createRouter(host);
  const events = new Events(host);
  const tell = ({ name }: { name: string }): void => events.tell({ type: "rig", rig: name });
  const inspections = {
    current: new Inspections(host, "workspaces", tell),
    // An open page asks all the time, which for hundreds of workspaces would keep git busy.
    health: new Inspections(host, "health", tell, { rests: true }),
    listed: new Inspections(host, "workspaces", tell, { rests: true }),
  };
  const api = createApi(host, token, events, inspections);
  const adapting = { overrideGlobalObjects: false, errorHandler: unreadable };
  const answer = getRequestListener(api.fetch, adapting);
  const answerGit = getRequestListener(offerCanonicals(host, fetchToken).fetch, adapting);

  function handle(request: IncomingMessage, response: ServerResponse): void {
    const own = [address, request.socket.localAddress].filter((name) => name !== undefined);
    const destination = destinationOf(request.headers, own);
    if (destination.kind === "app") {
      router.handle(destination.slug, request, response);
      return;
    }
    response.setHeaders(HEADERS);
    // A worker may know this machine by any name. The Host check is for browsers, which never hold this token.
    if (request.url?.startsWith("/git/")) void answerGit(request, response);
    else if (destination.kind === "refused") refuse(response, destination.error);
    else void answer(request, response);
  }

  // A background server makes way, but not for one that cannot listen.
  if (!background && runningServer(host)?.port === port) await stopBackgroundServer(host);
  const listener = await listen(handle, port, address);
  let lock: Lock | undefined;
  try {
    if (!background) await stopBackgroundServer(host);
    // Two servers would each start every app, on the same data.
    lock = await acquireLock(host, SERVE_LOCK, 2 * SECOND);
    if (!lock) {
      const hint = "Use that one or end it, or give this one another SLIPWAY_HOME.";
      throw refusal("already_serving", `Another \`slipway serve\` has the home ${host.paths.state}.`, hint);
    }
    recordServer(host, { pid: process.pid, url: listener.url, port: listener.port, background: background ?? false });
    const asked = background && untilStopped(host, signal).finally(() => stopped.abort());
    const kept = keepRunner(host, signal);
    onListening(listener.url, token);
    const watched = watchLabels(host, signal, { onNews }).catch((error: unknown) => host.warn(explain(error).message));
    await Promise.all([kept, watched, asked]);
  } finally {
    for (const each of Object.values(inspections)) each.close();
    await Promise.all([listener.close(), router.close()]);
    lock?.release();
  }
}
