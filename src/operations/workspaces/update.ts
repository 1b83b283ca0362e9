import { updateFromTarget } from "../../workspaces/edit/update.ts";
import { findWorkspace } from "../../workspaces/find.ts";
import { updateData } from "../../workspaces/view.ts";
import type { Context, Watch } from "../context.ts";

export interface UpdateInput {
  readonly item?: string;
  readonly unstack?: boolean;
}

/** Progress names the branch that is about to be merged in. */
export async function update(context: Context, { item, unstack }: UpdateInput, watch: Watch<{ target: string }> = {}) {
  const binding = await context.bind();
  const workspace = findWorkspace(binding, item, await context.here());
  watch.onProgress?.({ target: workspace.target });
  return updateData(workspace, await updateFromTarget(binding, workspace, { unstack, signal: watch.signal }));
}
