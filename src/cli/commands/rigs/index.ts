import type { Command } from "../../command.ts";

const NAME_ARGUMENT = { "[name]": "the rig (default: the current directory's, or else every rig)" };

export const RIG_COMMANDS: readonly Command[] = [
  {
    name: "init",
    summary: "Set Slipway up for the clone that you are in",
    description:
      "Clones a rig into the Slipway home and commits a starter policy in the workspace `policy`. Your files stay as they are. Without --remote, Slipway hosts the canonical and nothing leaves this machine.",
    options: {
      "--remote <remote>": "land on this remote of your clone, such as origin",
      "--name <name>": "what to call the rig (default: the folder's name)",
      "--branch <branch>": "the branch to land on (default: the repository's default branch)",
    },
    examples: ["slipway init", "slipway init --remote origin"],
    load: () => import("./init.ts"),
  },
  {
    name: "rig add",
    summary: "Register a clone as a rig, or clone one from a URL",
    description:
      "Nobody works in a rig, so it must be clean and on its branch. For your own clone, use `slipway init`.",
    arguments: { "<source>": "the root of a clone, or a URL to clone into the Slipway home" },
    options: {
      "--name <name>": "what to call the rig (default: the folder's or the repository's name)",
      "--remote <remote>": "the remote that is the canonical, when the clone's remotes disagree",
      "--host": "make a canonical that Slipway hosts, as the remote `slipway`",
      "--branch <branch>": "the branch to land on (default: the canonical's default branch)",
    },
    examples: ["slipway rig add git@example.com:acme/shop.git", "slipway rig add /srv/rigs/shop --host"],
    load: () => import("./add.ts"),
  },
  {
    name: "rig list",
    summary: "List the rigs",
    examples: ["slipway rig list"],
    load: () => import("./list.ts"),
  },
  {
    name: "rig verify",
    summary: "Prove that a rig is a clean working clone of its canonical",
    description: "Names each problem with its repair, and exits 1 if there is any.",
    arguments: NAME_ARGUMENT,
    examples: ["slipway rig verify", "slipway rig verify shop"],
    load: () => import("./verify.ts"),
  },
  {
    name: "rig sync",
    summary: "Fast-forward a rig to its canonical, and record this shell's PATH and proxy for its runs",
    arguments: NAME_ARGUMENT,
    examples: ["slipway rig sync", "slipway rig sync shop"],
    load: () => import("./sync.ts"),
  },
  {
    name: "rig remove",
    summary: "Forget a rig",
    description: "Deletes no checkout and no canonical, so the rig can be added again.",
    arguments: { "<name>": "the rig" },
    options: { "--force": "leave its workspaces as plain git worktrees, and give up `restore` for finished ones" },
    examples: ["slipway rig remove shop"],
    load: () => import("./remove.ts"),
  },
  {
    name: "rig audit",
    summary: "Find every repository under some folders, and tell the rigs from their copies",
    description:
      "Changes nothing. Exits 1 if a rig is dirty, or differs from a Gas City or the intent, and 2 on a host that is not its venue.",
    arguments: { "<folder...>": "where to search" },
    options: {
      "--intent <file>": "compare with the rigs that this file says should be here",
      "--city <dir>": "compare with this Gas City too, wherever it is",
    },
    examples: ["slipway rig audit ~/code /srv", "slipway rig audit /srv --intent rigs.toml"],
    load: () => import("./audit.ts"),
  },
  {
    name: "rig import",
    summary: "Register the rigs of a Gas City",
    description: "Safe to repeat. Exits 1 if a rig could not be registered; the others still are.",
    arguments: { "<city>": "the folder that holds city.toml" },
    examples: ["slipway rig import ~/city"],
    load: () => import("./import.ts"),
  },
  {
    name: "audit-log",
    summary: "Show what servers changed and refused, with the profile and agent",
    description:
      "Lists the latest entries of every rig, oldest first. `--rig` keeps those of one rig, also a removed one.",
    options: {
      "--profile <name>": "Only this profile's entries",
      "--agent <name>": "Only this agent's entries",
      "--outcome <outcome>": "Only entries that are done, refused, failed, started",
      "--limit <count>": "How many entries; 50 by default",
    },
    examples: ["slipway audit-log", "slipway audit-log --rig shop --outcome refused"],
    load: () => import("./audit-log.ts"),
  },
  {
    name: "protect",
    summary: "Stop local commits and moves of the rig's branch",
    description: "The branch can still move to the canonical's tip, and your own git hooks still run.",
    options: { "--undo": "take the protection off", "--status": "change nothing, and exit 1 unless it is protected" },
    examples: ["slipway protect", "slipway protect --undo"],
    load: () => import("./protect.ts"),
  },
];
