import type { Command } from "../../command.ts";

const COMMAND = "a program and its arguments, which no shell reads";

export const WORKSPACE_COMMANDS: readonly Command[] = [
  {
    name: "start",
    summary: "Give a work item its own worktree, branch and port",
    description:
      "Prints the workspace's path alone, or runs the command there as `exec` does. Starting an item again returns the same workspace.",
    arguments: {
      "[item]": "any text of up to 200 characters; with `--issue`, the default comes from its title",
      "[-- command...]": COMMAND,
    },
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
      "slipway start fix-login -- claude",
      "slipway start --issue 12",
      "slipway start backport --into release-2 --setup",
    ],
    binds: true,
    load: () => import("./start.ts"),
  },
  {
    name: "exec",
    summary: "Run a command in a workspace, or in each",
    description:
      "It runs with your rights, outside the sandbox, with PORT, SLIPWAY_PORT and SLIPWAY_ITEM set, and Slipway exits as it does. With `--json`, its output goes to stderr.",
    arguments: { "[item]": "by default, the workspace of the current directory", "[-- command...]": COMMAND },
    options: {
      "--all": "run it in every workspace, label each line, and exit 1 if any fails",
      "--jobs <number>": "with `--all`, run this many at once (default: 8)",
    },
    examples: ["slipway exec fix-login -- npm run dev", "slipway exec --all -- git status --short"],
    load: () => import("./exec.ts"),
  },
  {
    name: "list",
    summary: "Show the workspaces, and how each stands against its target and the others",
    options: {
      "--no-overlaps": "do not look for workspaces that would conflict with each other",
      "--fetch": "ask a canonical on the network for its tip first",
      "--requests": "ask the forge for the state of each workspace's request",
      "--kept": "show the removed workspaces that `restore` can bring back",
    },
    examples: ["slipway list", "slipway list --kept"],
    load: () => import("./list.ts"),
  },
  {
    name: "diff",
    summary: "Show a workspace's work against its target",
    description: "Commits, uncommitted edits and new files all count. What the target gained meanwhile does not.",
    arguments: { "[item]": "by default, the workspace of the current directory" },
    options: { "--stat": "show how much each file changed, not the patch" },
    examples: ["slipway diff", "slipway diff fix-login --stat"],
    load: () => import("./diff.ts"),
  },
  {
    name: "update",
    summary: "Merge the target into a workspace",
    description:
      "A stacked workspace first takes in its parent. Work on commits that were squashed, rewritten or purged is restacked. A conflict leaves its markers in the files and exits 3. No hook runs, and nothing is stashed.",
    arguments: { "[item]": "by default, the workspace of the current directory" },
    options: {
      "--unstack": "drop the commits of the item that it is stacked on",
      "--setup": "then run the policy's toolchain step in it, under the executor",
    },
    examples: ["slipway update", "slipway update fix-login --setup"],
    load: () => import("./update.ts"),
  },
  {
    name: "finish",
    summary: "Remove a workspace and its branch",
    description: "Refuses uncommitted or unlanded work. Whatever it removes, `restore` can bring back for 7 days.",
    arguments: { "[item]": "by default, the workspace of the current directory" },
    options: { "--force": "remove it even with uncommitted or unlanded work" },
    examples: ["slipway finish fix-login", "slipway finish dead-end --force"],
    binds: true,
    load: () => import("./finish.ts"),
  },
  {
    name: "restore",
    summary: "Bring back a workspace that was removed in the last 7 days",
    description:
      "Its commits, its index, and its changed, untracked and ignored files come back. Prints its path alone.",
    arguments: { "<item>": "the item that `finish` or `gc` removed" },
    options: {
      "--id <id>": "an earlier removal of that item, from `slipway list --kept`",
      "--path <dir>": "put it in this new or empty folder, not where it was",
    },
    examples: ['cd "$(slipway restore fix-login)"', "slipway restore fix-login --id 3"],
    load: () => import("./restore.ts"),
  },
  {
    name: "gc",
    summary: "Remove the workspaces whose work has landed",
    description:
      "Takes only those that landed a commit of their own and have been clean and idle for 10 minutes, and says why it kept each other one.",
    options: { "--dry-run": "say what it would remove, and remove nothing" },
    examples: ["slipway gc --dry-run", "slipway gc"],
    load: () => import("./gc.ts"),
  },
  {
    name: "refill",
    summary: "Bring the rig's spare worktrees up to date",
    description: "The runner starts it, at low priority.",
    examples: ["slipway refill"],
    hidden: true,
    load: () => import("./refill.ts"),
  },
];
