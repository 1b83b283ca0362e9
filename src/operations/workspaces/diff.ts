import { diffWorkspace } from "../../workspaces/edit/diff.ts";
import { findWorkspace } from "../../workspaces/find.ts";
import type { Context } from "../context.ts";

export interface DiffInput {
  readonly item?: string;
  readonly stat?: boolean;
}

/** `bytes` is the patch as git wrote it, which need not be UTF-8. */
export async function exactDiff(context: Context, { item, stat }: DiffInput) {
  const binding = await context.bind();
  const workspace = findWorkspace(binding, item, await context.here());
  const { base, paths, patch } = await diffWorkspace(binding, workspace, { stat });
  return {
    data: { item: workspace.item, base, paths, patch: patch.toString() },
    bytes: patch,
    target: workspace.target,
  };
}

export const diff = async (context: Context, input: DiffInput) => (await exactDiff(context, input)).data;
