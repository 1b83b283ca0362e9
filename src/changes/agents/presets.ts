// A preset as a model, so that a subscription needs no API key.
import { join } from "node:path";
import type { Stage } from "../../checks/executors/executor.ts";
import { describeEnding } from "../../checks/output/step-ending.ts";
import { fault } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { findProgram } from "../../host/processes/subprocess.ts";
import { printable } from "../../host/values/text.ts";
import { lineEnding } from "../../rigs/agent-hosts/format.ts";
import { planFile, writeFile } from "../../rigs/agent-hosts/settings-file.ts";
import type { Binding } from "../../rigs/binding.ts";
import { PRESETS, type PresetName } from "../../settings/changes.ts";
import { parseSettings } from "../../settings/schema.ts";
import type { Settings } from "../../settings/settings.ts";
import type { OnUsage } from "../usage/report.ts";
import { readEvents } from "./events/reader.ts";
import { withAgent } from "./launch.ts";
import { PRESET_TABLE } from "./preset-table.ts";
import { agentPath } from "./program.ts";
import { newScratch } from "./scratch.ts";

const LONGEST_ANSWER = 1024 * 1024;
const COMPLAINT_BYTES = 600;

export interface Question {
  readonly role: "plan" | "rank";
  readonly prompt: string;
  readonly timeoutMs: number;
  readonly onUsage?: OnUsage | undefined;
  readonly signal?: AbortSignal;
}

/** The names of the variables that Slipway reads to run a preset. */
export function presetVariables(name: PresetName): string[] {
  const { variables, files } = PRESET_TABLE[name];
  return [...new Set(["PATH", ...variables, ...files.map(({ movedBy: [variable] }) => variable)])];
}

/** The presets whose program is on `PATH`. None is started. */
export const installedPresets = (host: Host): PresetName[] =>
  PRESETS.filter((name) => findProgram(name, agentPath(host)));

/** Runs a preset in an empty folder under the executor, and gives what it answers. Throws the fault `model_failed`. */
export async function askPreset(
  binding: Binding,
  settings: Settings,
  name: PresetName,
  question: Question,
): Promise<string> {
  const { role, prompt, timeoutMs, signal, onUsage = () => {} } = question;
  const preset = PRESET_TABLE[name];
  const scratch = await newScratch(binding.host);
  const stage: Stage = {
    ...{ kind: "place", folder: join(scratch, "empty"), scratch, env: { ...preset.answerEnv, SLIPWAY_ROLE: role } },
    ...{ gitDir: undefined, head: "", target: binding.rig.branch, base: "" },
  };
  const agent = settings.agent?.preset === name ? settings.agent : undefined;
  const grants = { read: agent?.read ?? [], env: [...(agent?.env ?? []), ...(settings.model?.env ?? [])] };
  const flood = new AbortController();
  const answer: Buffer[] = [];
  let [size, said] = [0, Buffer.alloc(0)];
  const output = (chunk: Buffer): void => {
    said = Buffer.concat([said, chunk]).subarray(-COMPLAINT_BYTES);
  };
  const keep = (chunk: Buffer): void => {
    size += chunk.length;
    if (size > LONGEST_ANSWER) flood.abort();
    else answer.push(chunk);
  };
  const lines = readEvents(
    preset.events,
    { show: (text) => output(Buffer.from(text)), say: (text) => keep(Buffer.from(text)), onUsage },
    (chunk) => {
      output(chunk);
      keep(chunk);
    },
  );
  const launch = { command: [name, ...preset.answer], preset, grants, timeoutMs, stage };
  const result = await withAgent(binding, settings, launch, (start) => {
    makeFolder(stage.folder);
    return start({
      input: prompt,
      output,
      stdout: lines.write,
      signal: AbortSignal.any([flood.signal, ...(signal ? [signal] : [])]),
    }).finally(lines.flush);
  });
  signal?.throwIfAborted();
  const failure = (what: string): Error =>
    fault(
      "model_failed",
      `${preset.title} ${what}`,
      `Check that \`${name}\` is logged in and answers, then try again.`,
    );
  if (result.kind === "cancelled" || flood.signal.aborted) throw failure("answered with more than 1 MiB.");
  if (result.kind === "lost") throw failure(`did not start: ${result.reason}`);
  if (result.kind === "exited" && result.status === 0) return Buffer.concat(answer).toString();
  throw failure(`${describeEnding(question, result)}.\n${printable(said.toString())}`.trim());
}

/** Adds `[agent]` at the end of the settings, unless they have one by now. Every byte before it stays. */
export function savePreset(host: Host, preset: PresetName): void {
  const file = planFile(host.paths.settings, () => []);
  const { content } = file;
  if (parseSettings(file.path, content.replace(/^\uFEFF/, "")).agent) return;
  const eol = lineEnding(content);
  const gap = content === "" ? "" : eol.repeat(content.endsWith("\n") ? 1 : 2);
  writeFile({ ...file, content: `${content}${gap}[agent]${eol}preset = "${preset}"${eol}` }, 0o600);
}
