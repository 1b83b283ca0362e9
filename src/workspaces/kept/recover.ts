import { existsSync } from "node:fs";
import type { Binding } from "../../rigs/binding.ts";
import { keptFrom } from "../../store/repositories/kept.ts";
import { type Workspace, workspaceByItem } from "../../store/repositories/workspaces.ts";
import { abandonRemoval, completeRemoval } from "./keep.ts";
import { abandonRestore, completeRestore } from "./unkeep.ts";

/**
 * The item's workspace, after dealing with a removal or a restore that was cut off: it is completed if the folder
 * had been renamed, and undone if not. The caller holds the item's lock.
 */
export async function recoverWorkspace(binding: Binding, item: string): Promise<Workspace | undefined> {
  const current = (): Workspace | undefined => workspaceByItem(binding.host, binding.rig.id, item);
  const workspace = current();
  const kept = workspace && keptFrom(binding.host, workspace.id);
  if (!workspace || kept?.state !== "moving") return workspace;
  const isAside = existsSync(kept.files);
  if (workspace.state === "removing") await (isAside ? completeRemoval : abandonRemoval)(binding, workspace, kept);
  else await (isAside ? abandonRestore : completeRestore)(binding, workspace, kept);
  return current();
}
