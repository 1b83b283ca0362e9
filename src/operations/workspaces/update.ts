import { someOf } from "../../host/values/text.ts";
import { staleFiles } from "../../workspaces/edit/stale.ts";
import { updateFromTarget } from "../../workspaces/edit/update.ts";
import { findWorkspace } from "../../workspaces/find.ts";
import { commandFor } from "../../workspaces/names.ts";
import { updateData } from "../../workspaces/view.ts";
import type { Context, Watch } from "../context.ts";

export interface UpdateInput {
  readonly item?: string;
  readonly unstack?: boolean;
  readonly setup?: boolean;
}

/** Progress names the branch that is about to be merged in, and then has what the toolchain step prints. */
export async function update(
  context: Context,
  input: UpdateInput,
  watch: Watch<{ target: string; output?: string }> = {},
) {
  const { item, unstack, setup } = input;
  const binding = await context.bind();
  const workspace = findWorkspace(binding, item, await context.here());
  watch.onProgress?.({ target: workspace.target });
  const merge = await updateFromTarget(binding, workspace, { unstack, signal: watch.signal });
  const isInConflict = merge.outcome === "conflict";
  if (setup && !isInConflict) {
    // Only this needs the executors.
    const { setUpWorkspace } = await import("../../workspaces/start/setup.ts");
    const decoder = new TextDecoder();
    await setUpWorkspace(binding, workspace, (chunk) =>
      watch.onProgress?.({ target: workspace.target, output: decoder.decode(chunk, { stream: true }) }),
    );
  }
  const stale = setup && !isInConflict ? [] : await staleFiles(binding, workspace, merge.incoming);
  const command = `${commandFor("update", workspace.item, "--setup")}${isInConflict ? " once the merge is committed" : ""}`;
  if (stale.length > 0)
    binding.host.warn(`${someOf(stale)} changed, so the dependencies here are stale. Run ${command}.`);
  else if (setup && isInConflict) binding.host.warn(`Nothing was set up. Run ${command}.`);
  return { ...updateData(workspace, merge), stale };
}
