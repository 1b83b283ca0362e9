// A model answers one prompt with text. The settings say which, and nothing else is ever started.

import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { PROXY_VARIABLES } from "../../host/proxy.ts";
import { formatDuration, LONGEST_TIMER_MS, MINUTE } from "../../host/values/duration.ts";
import type { Binding } from "../../rigs/binding.ts";
import { MODEL_TIMEOUT_MINUTES } from "../../settings/changes.ts";
import type { Settings } from "../../settings/settings.ts";
import { agentLabel } from "../agents/agent.ts";
import { installCommand } from "../agents/launch.ts";
import { PRESET_TABLE } from "../agents/preset-table.ts";
import { askPreset, presetVariables } from "../agents/presets.ts";
import { agentPath, locate } from "../agents/program.ts";
import type { OnUsage } from "../usage/report.ts";
import { askCommand, locateCommand } from "./command.ts";
import { endpointOf, keyVariable } from "./endpoint-settings.ts";
import { modelFailed } from "./reply.ts";

export interface Question {
  /** The rig that it is about. A preset runs under that rig's executor. */
  readonly binding: Binding;
  readonly role: "plan" | "rank";
  readonly prompt: string;
  /** Hears what an endpoint or a preset says that it used. */
  readonly onUsage?: OnUsage | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Model {
  /** For people. It holds no secret. */
  readonly label: string;
  /** Throws `model_failed`, or the signal's reason once that is aborted. */
  ask(question: Question): Promise<string>;
}

type Ask = (question: Question & { readonly signal: AbortSignal }) => Promise<string>;

const BASIC_VARIABLES = [
  ...["PATH", "HOME", "USER", "LANG", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"],
  ...PROXY_VARIABLES,
  ...["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"],
];

function timed(label: string, timeoutMs: number, ask: Ask): Model {
  return {
    label,
    async ask(question) {
      question.signal?.throwIfAborted();
      const timeout = AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), LONGEST_TIMER_MS));
      const signal = AbortSignal.any([timeout, ...(question.signal ? [question.signal] : [])]);
      try {
        return await ask({ ...question, signal });
      } catch (error) {
        question.signal?.throwIfAborted();
        if (!timeout.aborted) throw error;
        const hint = "Try again, or raise `timeout` under [model] in the settings.";
        throw modelFailed(label, `gave no answer in ${formatDuration(timeoutMs)}.`, hint);
      }
    },
  };
}

/** With no `[model]`, an agent that is a preset is the model too. */
function modelSettings(settings: Settings): Settings["model"] {
  const preset = settings.agent?.preset;
  return settings.model ?? (preset && { preset, env: [], timeout: MODEL_TIMEOUT_MINUTES * MINUTE });
}

/** The names of the variables that the model needs from the command that creates a change. */
export function modelVariables(settings: Settings): string[] {
  const model = modelSettings(settings);
  if (model?.command) return [...BASIC_VARIABLES, ...model.env];
  if (model?.preset) return [...presetVariables(model.preset), ...model.env];
  const variable = model && keyVariable(model);
  return model ? [...PROXY_VARIABLES, ...(variable ? [variable] : [])] : [];
}

/** Starts nothing. Refuses when no model is set, or when its program or its key is missing. */
export function chooseModel(host: Host, settings: Settings): Model {
  const model = modelSettings(settings);
  if (model?.command) {
    const command = locateCommand(host, model.command);
    const label = agentLabel({ command, read: [], env: [] });
    const named = Object.fromEntries(modelVariables(settings).map((name) => [name, host.env[name]]));
    return timed(label, model.timeout, ({ role, prompt, signal }) =>
      askCommand({ label, command, env: { ...named, SLIPWAY_ROLE: role }, prompt, signal }),
    );
  }
  if (model?.preset) {
    const { preset: name, timeout } = model;
    const preset = PRESET_TABLE[name];
    // The agent's own program is checked with the agent.
    if (settings.agent?.preset !== name) locate(host, agentPath(host), [name], installCommand(preset));
    return timed(preset.title, timeout, ({ binding, ...question }) =>
      askPreset(binding, settings, name, { ...question, timeoutMs: timeout }),
    );
  }
  if (model?.provider) {
    const endpoint = endpointOf(host, model.provider, model);
    return timed(endpoint.label, model.timeout, async ({ role, prompt, signal, onUsage }) => {
      const { askEndpoint } = await import("./endpoint.ts");
      // A ranking counts against the day's cap as one call, so it is one request.
      return askEndpoint(endpoint, { env: host.env, prompt, signal, onUsage, retries: role === "plan" ? 2 : 0 });
    });
  }
  throw refusal(
    "no_model",
    `No model is set, and a change needs one for its plan.${settings.agent ? " Only an agent that is a preset is the model too." : ""}`,
    `Add [model] to ${host.paths.settings}, with preset = "claude" (or codex, gemini, opencode), command = ["my-model"] or a provider; see docs/models.md.`,
  );
}
