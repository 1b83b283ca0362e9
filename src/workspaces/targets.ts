import { recordedBranch } from "../git/remote/clones.ts";
import type { Binding } from "../rigs/binding.ts";
import { recordedTargets } from "../store/repositories/workspaces.ts";

/** The branches that only the gate may move, with the rig's own first. */
export async function targetBranches({ host, rig, git, remote }: Binding): Promise<string[]> {
  return [
    ...new Set([rig.branch, (await recordedBranch(git, remote)) ?? rig.branch, ...recordedTargets(host, rig.id)]),
  ];
}

/** Refs are files, and some disks take `Main` for `main`. */
export const isAmong = (branch: string, branches: readonly (string | undefined)[]): boolean =>
  branches.some((other) => other?.toLowerCase() === branch.toLowerCase());
