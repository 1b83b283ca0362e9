// What `doctor` says about a step's memory, processes and disk.
import { describeLimits } from "../checks/executors/container/engine.ts";
import { probeBubblewrap } from "../checks/executors/sandbox/bubblewrap.ts";
import { limitsProcesses, noProcessLimit, PROCESS_LIMIT_NEEDS } from "../checks/executors/sandbox/process-limit.ts";
import { usesSandboxRuntime } from "../checks/executors/seatbelt/host.ts";
import type { Host } from "../host/host.ts";
import { trustedPath } from "../rigs/environment.ts";
import type { Settings } from "../settings/settings.ts";

async function sandboxLimitsProcesses(host: Host, settings: Settings): Promise<boolean> {
  if (usesSandboxRuntime(settings)) return false;
  const path = trustedPath(host);
  const probe = await probeBubblewrap(host, path);
  return probe.kind === "working" && limitsProcesses(probe.program, path);
}

/** Throws what a run would. Under containers the engine's own finding says which limits hold. */
export async function examineLimits(host: Host, settings: Settings): Promise<{ message: string; hint: string | null }> {
  const { runs, sandbox, container } = settings;
  const idle = describeLimits(container).join(" and ");
  const hint = idle ? `[container] asks for ${idle}, which holds only with executor = "container".` : null;
  if (runs.executor === "open")
    return { message: "none: the open executor cannot limit memory, processes or disk", hint };
  const canLimit = await sandboxLimitsProcesses(host, settings);
  if (sandbox.processes && !canLimit) throw noProcessLimit();
  if (runs.executor === "container")
    return { message: "containers cannot limit disk; agents and projects get no limit on memory", hint: null };
  const unset = canLimit ? "sandbox.processes is not set" : `limiting processes needs ${PROCESS_LIMIT_NEEDS}`;
  const processes = sandbox.processes ? `each step gets ${sandbox.processes} processes` : unset;
  const workers = runs.executor === "temporal" ? "; each worker has its own settings" : "";
  return { message: `the sandbox cannot limit memory or disk; ${processes}${workers}`, hint };
}
