import type { Command } from "../../command.ts";

export const AGENT_HOST_COMMANDS: readonly Command[] = [
  {
    name: "connect",
    summary: "Add Slipway's MCP server to an agent host's settings",
    description:
      "Lets its tools edit the workspaces, and keeps all else that the files hold. For Claude Code it also adds the two worktree hooks.",
    arguments: { "<host>": "claude, codex, cursor or gemini" },
    options: {
      "--user": "write your own settings, not those of the current checkout",
      "--print": "show what would be added, and write nothing",
      "--profile <name>": "start the server with this profile",
      "--config <file>": "start the server with this file of profiles",
    },
    examples: ["slipway connect claude", "slipway connect codex --user --profile shop-author"],
    load: () => import("./connect.ts"),
  },
  {
    name: "hook worktree-create",
    summary: "Start a workspace for Claude Code",
    description: "Reads JSON with `name` and `cwd` on stdin, and prints the workspace's path.",
    examples: ["slipway hook worktree-create < input.json"],
    load: () => import("./worktree-create.ts"),
  },
  {
    name: "hook worktree-remove",
    summary: "Finish a workspace for Claude Code",
    description: "Reads JSON with `worktree_path` on stdin. A workspace with work that has not landed stays.",
    examples: ["slipway hook worktree-remove < input.json"],
    load: () => import("./worktree-remove.ts"),
  },
];
