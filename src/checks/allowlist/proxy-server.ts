// The proxy for one step. It runs in Slipway's own process, outside the sandbox, and alone decides what is reached.

import { once } from "node:events";
import { Agent, type IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { RequestError, Server } from "proxy-chain";
import { ignore } from "../../host/debug.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import type { NetworkSettings } from "../../rigs/network-settings.ts";
import { allows, type Destination, spellHost } from "./host-list.ts";
import { MOST_REFUSED } from "./refusals.ts";
import { upstreamFor } from "./upstream.ts";

export interface ProxyServer {
  /** Each as `host:port`, in the order of their first request. */
  refused(): string[];
  wasReached(): boolean;
  close(): Promise<void>;
}

/** A step must not use up the descriptors of the process that runs the queue. */
const MOST_CONNECTIONS = 512;

class LocalServer extends Server {
  /** The library drops a connection that has no remote address, as one over a Unix socket has not. */
  override onConnection(socket: Socket): void {
    this.registerConnection(socket.on("error", ignore("a step dropped its connection")));
  }
}

/** What goes on is the spelling that was judged, so that no later parser can read another host out of the request. */
function respell(request: IncomingMessage, { host, port }: Destination, isHttp: boolean): void {
  const url = isHttp ? new URL(request.url ?? "") : undefined;
  request.url = url ? `${new URL(`http://${host}:${port}`).origin}${url.pathname}${url.search}` : `${host}:${port}`;
  // Of several Host headers the library keeps the first.
  if (url) request.rawHeaders.unshift("Host", new URL(request.url).host);
}

export async function startProxyServer(
  hosts: readonly string[],
  network: NetworkSettings,
  socketPath: string,
): Promise<ProxyServer> {
  const refused = new Set<string>();
  // The shared agent would keep connections open after the step.
  const httpAgent = new Agent();
  const proxy = new LocalServer({
    authRealm: "Slipway",
    prepareRequestFunction({ request, hostname, port, isHttp }) {
      const host = spellHost(hostname);
      if (!host || !allows(hosts, { host, port })) {
        const name = `${host ?? clip(oneLine(hostname), 100)}:${port}`;
        if (refused.size < MOST_REFUSED) refused.add(name);
        const error = new RequestError(`Slipway refused ${name}: it is not in this step's \`network\` list.\n`, 403);
        // The library knows this error by its class's name, which bundling changes.
        throw Object.assign(error, { name: "RequestError" });
      }
      respell(request, { host, port }, isHttp);
      return { upstreamProxyUrl: upstreamFor(network, { host, port }, isHttp), httpAgent };
    },
  });
  const { server } = proxy;
  server.maxConnections = MOST_CONNECTIONS;
  // The step's timeout is the only one.
  server.requestTimeout = 0;
  await once(server.listen(socketPath), "listening");
  return {
    refused: () => [...refused],
    wasReached: () => proxy.lastHandlerId > 0,
    async close() {
      // After an error the library drops a tunnel's far end too. Otherwise it waits for that host to hang up.
      for (const socket of proxy.connections.values()) socket.destroy(new Error("The step has ended."));
      httpAgent.destroy();
      await proxy.close();
    },
  };
}
