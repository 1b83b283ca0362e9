import { resolveCommit } from "../git/history/history.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { type Implementation, isStale, readImplementation } from "../host/installation.ts";
import type { Binding } from "./binding.ts";
import { knownTip } from "./canonical.ts";

/** Two dimensions, each read from its own root, even when the two roots are one path. */
export interface Parity {
  readonly server_implementation: {
    readonly root: string;
    readonly kind: "checkout" | "package";
    readonly version: string;
    readonly startup_head: string | null;
    readonly current_head: string | null;
    readonly stale: boolean;
    readonly restart_required: boolean;
  };
  readonly target_repository: {
    readonly root: string;
    readonly branch: string;
    readonly head: string | null;
    /** As last fetched or pushed. The canonical is not asked. */
    readonly canonical_head: string | null;
    readonly stale: boolean;
  };
}

export async function assessParity(binding: Binding, startup: Implementation): Promise<Parity> {
  const { host, rig, git } = binding;
  const current = readImplementation(host.installation.entry);
  const stale = isStale(startup, current);
  const [head = null, known = null] = await Promise.all([resolveCommit(git, "HEAD"), knownTip(binding, rig.branch)]);
  return {
    server_implementation: {
      root: host.installation.root,
      kind: startup.kind,
      version: startup.version,
      startup_head: startup.head,
      current_head: current.head,
      stale,
      restart_required: stale,
    },
    target_repository: { root: rig.path, branch: rig.branch, head, canonical_head: known, stale: head !== known },
  };
}

export function refuseStale({ installation }: Host, startup: Implementation): void {
  if (!isStale(startup, readImplementation(installation.entry))) return;
  const message = `This server is stale: Slipway at ${installation.root} has changed since it started.`;
  throw refusal("stale_server", message, "Restart the server. Workspaces and submissions are kept.");
}
