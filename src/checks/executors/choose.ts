import { fault } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { type RecordedEnvironment, recordedEnvironment } from "../../rigs/environment.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Executor } from "./executor.ts";
import { absolutePaths, type Grants, grantedPaths, withCurrentGrants } from "./grants.ts";
import { openExecutor } from "./open.ts";
import { probeBubblewrap } from "./sandbox/bubblewrap.ts";
import { limitsProcesses, noProcessLimit } from "./sandbox/process-limit.ts";
import { sandboxExecutor } from "./sandbox/sandbox.ts";
import { usesSandboxRuntime } from "./seatbelt/host.ts";
import { managerHomes, withMiseShims } from "./versions/in-use.ts";

/**
 * The executor that the host settings name. A sandbox that does not work is a fault, never a reason to run without.
 * `grants` take the place of those under `[sandbox]`.
 */
export async function chooseExecutor(binding: Binding, settings: Settings, grants?: Grants): Promise<Executor> {
  const stored = recordedEnvironment(binding.host, binding.rig);
  if (grants) return executorWith(binding, settings, { ...stored, granted: grants.env }, grants);
  const homes = managerHomes(stored);
  const recorded = withMiseShims(withCurrentGrants(stored, settings), homes.mise);
  const executor = await executorWith(binding, settings, recorded);
  if (!Object.values(homes).some(Boolean)) return executor;
  const { withPinnedVersions } = await import("./versions/pinned.ts");
  return withPinnedVersions(executor, homes, recorded, binding.host.paths.userHome);
}

async function executorWith(
  binding: Binding,
  settings: Settings,
  recorded: RecordedEnvironment,
  grants?: Grants,
): Promise<Executor> {
  if (settings.runs.executor === "open") {
    const granted = grants?.read ?? absolutePaths(binding.host, settings.sandbox.read);
    return openExecutor({ recorded, granted, userHome: binding.host.paths.userHome });
  }
  const read = grants?.read ?? grantedPaths(binding.host, "sandbox", settings.sandbox.read);
  async function sandbox(): Promise<Executor> {
    const isLimited = settings.sandbox.processes !== undefined;
    if (usesSandboxRuntime(settings)) {
      if (isLimited) throw noProcessLimit();
      return (await import("./seatbelt/seatbelt.ts")).seatbeltExecutor({ binding, settings, recorded, granted: read });
    }
    const probe = await probeBubblewrap(binding.host, recorded.path);
    if (probe.kind !== "working")
      throw fault("no_sandbox", `The sandbox does not work: ${probe.reason}`, "Run `slipway doctor` for the fix.");
    if (isLimited && !(await limitsProcesses(probe.program, recorded.path))) throw noProcessLimit();
    return sandboxExecutor(binding, settings, recorded, read, probe);
  }
  // An agent is a program of the host's, which no policy's image holds.
  if (settings.runs.executor !== "container" || grants) return sandbox();
  const { containerExecutor } = await import("./container/container.ts");
  return containerExecutor({ binding, settings: settings.container, recorded, granted: read }, sandbox);
}
