// This file brings in undici, so it is only ever imported on demand.
import { type buildConnector, fetch, Pool, ProxyAgent, type RequestInit } from "undici";

const agents = new Map<string, ProxyAgent>();

/** On its own kind of error, as from a proxy that hangs up, undici would connect again without rest or end. */
function factory(origin: string | URL, options: object): Pool {
  const { connect } = options as { connect: buildConnector.connector };
  const once: buildConnector.connector = (to, done) =>
    connect(to, (...result) =>
      result[0] ? done(new Error("no connection", { cause: result[0] }), null) : done(...result),
    );
  return new Pool(origin, { ...options, connect: once });
}

export function fetchThrough({ href }: URL, address: string, init: object): Promise<Response> {
  // Most proxies open no tunnel to port 80.
  const dispatcher = agents.get(href) ?? new ProxyAgent({ uri: href, proxyTunnel: false, factory });
  agents.set(href, dispatcher);
  return fetch(address, { ...(init as RequestInit), dispatcher }) as Promise<Response>;
}
