import { join } from "node:path";
import type { Host } from "../../host/host.ts";
import { DAY } from "../../host/values/duration.ts";
import type { Kept } from "../../store/repositories/kept.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";

export const KEPT_FOR = 7 * DAY;

/** Named after the worktree too: a rig can outlive a home, and a new home counts from 1 again. */
export const pinsOf = (kept: Kept): string => `refs/slipway/kept/${kept.id}/${kept.workspace.worktree}`;

export const keptFolder = (host: Host, { worktree }: Workspace): string => join(host.paths.kept, worktree);
