// The agent that `[agent]` names, at work in one workspace.

import { basename, isAbsolute } from "node:path";
import type { Stage, StepResult } from "../../checks/executors/executor.ts";
import { POLICY_FILE } from "../../checks/policy/types.ts";
import { gitDirOf, gitIn } from "../../git/checkout/worktrees.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { committerOf, identityVariables } from "../../git/objects/commits.ts";
import { refusal } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { oneLine } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import { PRESETS } from "../../settings/changes.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../../workspaces/find.ts";
import type { OnUsage } from "../usage/report.ts";
import { readEvents } from "./events/reader.ts";
import { installCommand, type Launch, type StartAgent, withAgent } from "./launch.ts";
import { PRESET_TABLE } from "./preset-table.ts";
import { presetVariables } from "./presets.ts";
import { agentPath, locate } from "./program.ts";
import { newScratch } from "./scratch.ts";

export type Agent = NonNullable<Settings["agent"]>;

export interface Assignment {
  readonly workspace: Workspace;
  readonly role: "implement" | "repair";
  /** The task's key. */
  readonly task: string;
  readonly prompt: string;
  readonly timeoutMs: number;
  /** Gets what the agent prints. It is untrusted, and has no limit: `openRunLog` sets one. */
  readonly output: (chunk: Buffer) => void;
  readonly onUsage: OnUsage;
  readonly signal?: AbortSignal;
}

function commandOf({ preset: name, command, acp }: Agent): Pick<Launch, "command" | "preset"> {
  if (!name) return { command: command ?? acp ?? [] };
  return { command: [name, ...PRESET_TABLE[name].work], preset: PRESET_TABLE[name] };
}

/** Refuses with `no_agent` when none is set, and with `agent_missing` when its program is not there. Starts nothing. */
export function requireAgent(host: Host, { agent }: Settings, rig?: Rig): Agent {
  if (!agent) {
    throw refusal(
      "no_agent",
      "No agent is set, and Slipway starts only what its settings name.",
      `Add [agent] to ${host.paths.settings}, with preset = "claude" (or ${PRESETS.slice(1).join(", ")}), command = ["my-agent"] or acp = ["my-agent"].`,
    );
  }
  const { command, preset } = commandOf(agent);
  locate(host, agentPath(host, rig), command, preset && installCommand(preset));
  return agent;
}

/** As `requireAgent`, for a project that has no files yet. */
export function requireAgentOutsideRig(host: Host, settings: Settings): void {
  const [program = ""] = locate(host, agentPath(host), commandOf(requireAgent(host, settings)).command);
  if (isAbsolute(program)) return;
  const message = `The agent's program ${oneLine(program)} is a path in the workspace, and a new project has no files.`;
  throw refusal("agent_missing", message, `Give its absolute path under [agent] in ${host.paths.settings}.`);
}

/** The names of the variables that `runAgent` reads from its host. */
export const agentVariables = ({ agent }: Settings): string[] =>
  agent ? [...new Set([...(agent.preset ? presetVariables(agent.preset) : ["PATH"]), ...agent.env])] : [];

/** A short name for people: a preset's, or the program's and its script's. Other arguments may hold secrets. */
export function agentLabel(agent: Agent): string {
  if (agent.preset) return PRESET_TABLE[agent.preset].title;
  const [program = "", script = ""] = commandOf(agent).command;
  const names = /^~?\/\S+$/.test(script) ? [program, script] : [program];
  return oneLine(names.map((name) => basename(name)).join(" "));
}

async function stageOf(binding: Binding, { workspace, role, task }: Assignment): Promise<Stage> {
  const { path, target } = workspace;
  const worktree = worktreeOf(binding, workspace);
  const [base = workspace.base, head = workspace.base] = await Promise.all([
    knownTip(binding, target),
    resolveCommit(gitIn(binding.git, worktree), "HEAD"),
  ]);
  return {
    ...{ kind: "workspace", folder: path, gitDir: gitDirOf(worktree), head, target, base },
    scratch: await newScratch(binding.host),
    readOnly: [POLICY_FILE],
    // With an identity, an agent that commits out of habit does not fail.
    env: { ...identityVariables(committerOf(binding.config)), SLIPWAY_ROLE: role, SLIPWAY_TASK: task, NO_COLOR: "1" },
  };
}

async function drive(
  agent: Agent,
  { workspace, prompt, output, onUsage, signal }: Assignment,
  start: StartAgent,
): Promise<StepResult> {
  if (agent.acp) {
    const { runAcp } = await import("./acp.ts");
    return runAcp(start, { cwd: realPath(workspace.path), prompt, output, onUsage, signal });
  }
  const listener = { show: (text: string) => output(Buffer.from(text)), say() {}, onUsage };
  const lines = agent.preset && readEvents(PRESET_TABLE[agent.preset].events, listener, output);
  return start({ input: prompt, output, stdout: lines?.write, signal }).finally(lines?.flush);
}

/** Runs the agent to its end, and leaves its files uncommitted. No process of it is left when this resolves. */
export async function runAgent(binding: Binding, settings: Settings, assignment: Assignment): Promise<StepResult> {
  const { timeoutMs } = assignment;
  const agent = requireAgent(binding.host, settings, binding.rig);
  const launch = { ...commandOf(agent), grants: agent, timeoutMs, stage: await stageOf(binding, assignment) };
  return withAgent(binding, settings, launch, (start) => drive(agent, assignment, start));
}
