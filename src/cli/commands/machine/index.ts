import { DEFAULT_PORT } from "../../../operations/machine/port.ts";
import type { Command, CommandTree } from "../../command.ts";

/** `complete` is handed the list of commands, because it is in that list itself. */
export const machineCommands = (tree: () => CommandTree): readonly Command[] => [
  {
    name: "serve",
    summary: "Serve the dashboard, the HTTP API and the projects' apps, until it is ended",
    description:
      "It prints a link that signs you in. It also keeps the runner alive and queues labelled requests, as `watch` does. Ending it ends the apps, and disturbs no run.",
    options: {
      "--port <number>": `listen on this port; 0 picks a free one (default: ${DEFAULT_PORT})`,
      "--host <address>": "listen on this address instead of loopback; nothing is encrypted",
      "--until-stop": "let `slipway stop` end it, and another `serve` take its place",
    },
    examples: ["slipway serve", "slipway serve --port 0 --json"],
    load: () => import("./serve.ts"),
  },
  {
    name: "worker",
    summary: "Run checks for other machines, from a Temporal task queue, until it is ended",
    description:
      "It needs `address` under [temporal] in the settings, and takes `runs.max` runs at once. It fetches each candidate by git, and runs it with this machine's own executor. Ending it sends its runs to another worker.",
    options: { "--name <name>": "what verdicts and `status` call it (default: its process id and the machine's name)" },
    examples: ["slipway worker", "slipway worker --name build-3"],
    load: () => import("./worker.ts"),
  },
  {
    name: "mcp",
    summary: "Serve one rig to a coding agent, as MCP tools over stdio",
    description:
      "It binds once, to the profile's rig or else to that of the current directory, and exits when stdin closes.",
    options: {
      "--config <file>": "read profiles from this JSON file",
      "--profile <name>": "take the role, the rig and the allowed repositories from this profile",
      "--agent <name>": "record this name; by default SLIPWAY_AGENT, else the client's name",
    },
    examples: ["slipway mcp", "slipway mcp --config profiles.json --profile shop-author"],
    load: () => import("./mcp.ts"),
  },
  {
    name: "doctor",
    summary: "Check that this machine can run the gate, and name the fix for each problem",
    description:
      "Looks at git, Node.js, the host settings, the sandbox, the limits that it can keep, overlays, Git LFS, the database, Chromium, Temporal and its workers, the agent and the model (without starting either), and each rig: what `rig verify` finds, its recorded PATH, and on a forge the token's account and the branch rules. It rebuilds a damaged database, and keeps the old file. Needs no rig. Exits 1 on a problem.",
    examples: ["slipway doctor"],
    load: () => import("./doctor.ts"),
  },
  {
    name: "demo",
    summary: "Watch four changes go through the gate, in a temporary folder",
    description:
      "It runs the real commands on a sample repository with a home of its own, and removes both afterwards. It needs the sandbox, but no network and no account.",
    options: {
      "--tour":
        "instead, watch a goal become a live app in the dashboard, with a scripted agent and model; needs npm and Chromium",
    },
    examples: ["slipway demo", "slipway demo --tour", "slipway demo --json"],
    load: () => import("./demo.ts"),
  },
  {
    name: "completion",
    summary: "Print a script that completes commands, options, items and rig names",
    arguments: { "<shell>": "bash, zsh or fish" },
    examples: ['eval "$(slipway completion bash)"', "slipway completion fish | source"],
    load: () => import("./completion.ts"),
  },
  {
    name: "shell-init",
    summary: "Print a shell function that changes into a started workspace",
    description:
      "With it, `slipway start` takes the shell into the workspace, and `slipway finish` takes it out. While the shell is in a workspace it has SLIPWAY_ITEM, SLIPWAY_PORT and, unless you set your own, PORT.",
    arguments: { "<shell>": "bash, zsh or fish" },
    examples: ['eval "$(slipway shell-init zsh)"', "slipway shell-init fish | source"],
    load: () => import("./shell-init.ts"),
  },
  {
    name: "way-back",
    summary: "Print the folder that the shell function goes to when its workspace is finished",
    examples: ["slipway way-back"],
    hidden: true,
    load: () => import("./way-back.ts"),
  },
  {
    name: "shell-variables",
    summary: "Print the port and the item of the workspace of the current directory, for the shell function",
    examples: ["slipway shell-variables"],
    hidden: true,
    load: () => import("./shell-variables.ts"),
  },
  {
    name: "complete",
    summary: "List what the last word could be, for the completion scripts",
    arguments: { "[words...]": "the command line so far, after `--`" },
    examples: ["slipway complete -- land fix"],
    hidden: true,
    load: async () => ({ run: (await import("./complete.ts")).completing(tree()) }),
  },
];
