// Whether this host could see a change through, for `doctor` and `new`. It starts no agent and asks no model.

import { agentLabel, requireAgent, requireAgentOutsideRig } from "../changes/agents/agent.ts";
import { chooseModel } from "../changes/models/model.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { findChromium, INSTALL_CHROMIUM } from "../host/processes/find-chromium.ts";
import { findProgram } from "../host/processes/subprocess.ts";
import { trustedPath } from "../rigs/environment.ts";
import { loadSettings, type Settings } from "../settings/settings.ts";
import { good, type Result, type Subject } from "./finding.ts";
import { examineSandbox } from "./host-findings.ts";

function examineAgent(host: Host, settings: Settings): Result {
  if (!settings.agent) return good("none is set; only changes need one", "`slipway new` offers the presets.");
  const label = agentLabel(requireAgent(host, settings));
  const unset = settings.agent.env.filter((name) => host.env[name] === undefined);
  return good(label, unset.length > 0 ? `agent.env names what this shell has not set: ${unset.join(", ")}` : null);
}

const examineModel = (host: Host, settings: Settings): Result =>
  good(settings.model || settings.agent ? chooseModel(host, settings).label : "none is set; only changes need one");

export const CHANGE_SUBJECTS: readonly Subject[] = [
  { name: "agent", examine: examineAgent },
  { name: "model", examine: examineModel },
];

/** Throws for the first thing that a change to a new project would lack. */
export async function requireReadiness(host: Host): Promise<void> {
  const settings = await loadSettings(host);
  requireAgentOutsideRig(host, settings);
  chooseModel(host, settings);
  const sandbox = await examineSandbox(host, settings);
  if (!sandbox.ok) throw refusal("no_sandbox", `The sandbox does not work: ${sandbox.message}`, sandbox.hint ?? "");
  const path = trustedPath(host);
  if (!findChromium(path))
    throw refusal("no_browser", "Chromium is not on PATH, and an app's pages are checked in it.", INSTALL_CHROMIUM);
  if (!findProgram("npm", path))
    throw refusal("no_npm", "npm is not on PATH, and an app is installed and tested with it.", "Install npm.");
}
