import { resolve } from "node:path";
import type { Command } from "../../command.ts";

export const start: Command<{
  issue?: string;
  agent?: string;
  path?: string;
  from?: string;
  into?: string;
  setup?: boolean;
}> = {
  name: "start",
  summary: "Give a work item its own worktree, branch and port",
  description: "Prints the workspace's path alone. Starting an item again returns the same workspace.",
  arguments: { "[item]": "any text of up to 200 characters; with `--issue`, the default comes from its title" },
  options: {
    "--issue <number>": "link it to this issue of the forge",
    "--agent <name>": "record who works on it",
    "--path <dir>": "put it in this folder: new, empty, or one that Gas City prepared for an agent",
    "--from <ref>": "cut it from this commit, branch or item, not from the target's tip",
    "--into <target>": "land it on this branch, not on the rig's",
    "--setup": "run the policy's toolchain step in it, under the executor",
  },
  examples: [
    'cd "$(slipway start fix-login)"',
    "slipway start --issue 12",
    "slipway start backport --into release-2 --setup",
  ],
  async run({ bind, cwd, terminal, args: [item], options: { issue, agent, path, from, into, setup } }) {
    // The code loads while git finds the rig.
    const [binding, { startItemOrIssue }] = await Promise.all([bind(), import("../../../workspaces/start/start.ts")]);
    const { warnOfMissingHooks } = await import("../../../workspaces/start/populate.ts");
    const request = { item, issue, agent, from, into, path: path === undefined ? undefined : resolve(cwd, path) };
    const { workspace, created } = await startItemOrIssue(binding, request);
    if (setup) {
      const { setUpWorkspace } = await import("../../../workspaces/start/setup.ts");
      const { relayOutput } = await import("../../relay.ts");
      await relayOutput(terminal, (output) => setUpWorkspace(binding, workspace, output));
    } else warnOfMissingHooks(binding, workspace);
    const { startData } = await import("../../../workspaces/view.ts");
    const { branch, port } = workspace;
    return {
      data: startData(workspace, created),
      text: workspace.path,
      hint: `${created ? "Started" : "Already started"} on ${branch}, with port ${port}. Commit there, then run \`slipway ${workspace.issue ? "propose" : "land"}\`.`,
    };
  },
};
