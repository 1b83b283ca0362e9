import { namedWorkspace } from "../../workspaces/find.ts";
import { finishWorkspace } from "../../workspaces/finish/finish.ts";
import { finishData } from "../../workspaces/view.ts";
import type { Context } from "../context.ts";

export interface FinishInput {
  readonly item?: string;
  readonly force?: boolean;
}

export async function finish(context: Context, { item, force }: FinishInput) {
  const [binding, here] = [await context.bind(), await context.here()];
  const workspace = namedWorkspace(binding, item, here);
  return finishData(workspace, await finishWorkspace(binding, workspace, { force, here }));
}
