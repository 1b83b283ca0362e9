import { resolve } from "node:path";
import { warnOfLack } from "../../workspaces/start/dependencies.ts";
import { warnOfMissingHooks } from "../../workspaces/start/populate.ts";
import { startItemOrIssue } from "../../workspaces/start/start.ts";
import { startData } from "../../workspaces/view.ts";
import type { Context, Watch } from "../context.ts";

export interface StartInput {
  readonly item?: string;
  readonly issue?: number | string;
  readonly agent?: string;
  readonly path?: string;
  readonly from?: string;
  readonly into?: string;
  readonly setup?: boolean;
  /** Refuses a workspace that another agent has. */
  readonly ownOnly?: boolean;
}

/** Progress is what the toolchain step prints. */
export async function start(context: Context, input: StartInput, { onProgress }: Watch<{ output: string }> = {}) {
  const { item, issue, agent, from, into, ownOnly } = input;
  const path = input.path === undefined ? undefined : resolve(context.cwd, input.path);
  const binding = await context.bind();
  const { workspace, created, lack } = await startItemOrIssue(binding, {
    item,
    issue,
    agent,
    from,
    into,
    path,
    ownOnly,
  });
  if (input.setup) {
    // Only this needs the executors.
    const { setUpWorkspace } = await import("../../workspaces/start/setup.ts");
    const decoder = new TextDecoder();
    await setUpWorkspace(binding, workspace, (chunk) =>
      onProgress?.({ output: decoder.decode(chunk, { stream: true }) }),
    );
  } else {
    warnOfLack(binding, workspace, lack);
    warnOfMissingHooks(binding, workspace);
  }
  return startData(workspace, created);
}
