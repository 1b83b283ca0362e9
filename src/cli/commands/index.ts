import type { Command } from "../command.ts";
import { AGENT_HOST_COMMANDS } from "./agent-hosts/index.ts";
import { CHANGE_COMMANDS } from "./changes/index.ts";
import { FORGE_COMMANDS } from "./forges/index.ts";
import { GATE_COMMANDS } from "./gate/index.ts";
import { machineCommands } from "./machine/index.ts";
import { PROJECT_COMMANDS } from "./projects/index.ts";
import { RIG_COMMANDS } from "./rigs/index.ts";
import { WORKSPACE_COMMANDS } from "./workspaces/index.ts";

/** Every command, in the order and under the headings of `--help` and the reference. */
export const SECTIONS: Readonly<Record<string, readonly Command[]>> = {
  Rigs: RIG_COMMANDS,
  Workspaces: WORKSPACE_COMMANDS,
  Gate: GATE_COMMANDS,
  Forges: FORGE_COMMANDS,
  Projects: PROJECT_COMMANDS,
  Changes: CHANGE_COMMANDS,
  "Agent hosts": AGENT_HOST_COMMANDS,
  "This machine": machineCommands(() => ({ sections: SECTIONS, groups: GROUPS })),
};

export const GROUPS: Readonly<Record<string, string>> = {
  hook: "Answer the worktree hooks of Claude Code",
  project: "Create and run projects: rigs that are also apps",
  rig: "Register and inspect rigs",
};
