import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { errorCode, fault } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { database } from "../../store/database/database.ts";
import { allWorkspaces, type Workspace } from "../../store/repositories/workspaces.ts";

const FIRST = 20_000;
const COUNT = 10_000;

/** On Linux a bind to no address clashes with a listener on any, and spares Node 6 ms of parsing addresses. */
const PROBED = process.platform === "linux" ? [undefined] : ["127.0.0.1", "::1"];

/** Any other error, such as a host without IPv6, says nothing against the port. */
const isInUse = (port: number, address: string | undefined): Promise<boolean> =>
  new Promise((resolve) => {
    const server = createServer().once("error", (error) => resolve(errorCode(error) === "EADDRINUSE"));
    server.listen(port, address, () => server.close(() => resolve(false)));
  });

/**
 * Finds a port that nothing listens on and no workspace holds, trying `wanted` first.
 * `record` runs in the same transaction as the look at the other workspaces, and its row is the lease.
 */
export async function leasePort(
  host: Host,
  record: (port: number, others: readonly Workspace[]) => Workspace,
  wanted = FIRST + randomInt(COUNT),
): Promise<Workspace> {
  for (let step = 0; step < COUNT; step++) {
    const port = FIRST + ((wanted - FIRST + step) % COUNT);
    if ((await Promise.all(PROBED.map((address) => isInUse(port, address)))).includes(true)) continue;
    const workspace = database(host).transaction(() => {
      const others = allWorkspaces(host);
      return others.some((other) => other.port === port) ? undefined : record(port, others);
    });
    if (workspace) return workspace;
  }
  throw fault("no_port", `Every port from ${FIRST} to ${FIRST + COUNT - 1} is taken.`, "Run `slipway gc`.");
}
