// Puts an agent's program under the executor, with the grants of `[agent]` in place of those of `[sandbox]`.
import { mkdirSync } from "node:fs";
import { chooseExecutor } from "../../checks/executors/choose.ts";
import type { Stage, StepOptions, StepResult } from "../../checks/executors/executor.ts";
import { grantedPaths } from "../../checks/executors/grants.ts";
import { linkGrants } from "../../checks/executors/home.ts";
import { homeFolderOf } from "../../checks/executors/step-environment.ts";
import { makeFolder } from "../../host/files/files.ts";
import { deleteFolders } from "../../host/files/trash.ts";
import { shellWord } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { valuesOf } from "../../rigs/environment.ts";
import type { Settings } from "../../settings/settings.ts";
import { lendLogin } from "./home.ts";
import type { Preset } from "./preset-table.ts";
import { agentPath, locate, programPaths } from "./program.ts";

export interface Launch {
  readonly command: readonly string[];
  readonly preset?: Preset;
  readonly grants?: { readonly read: readonly string[]; readonly env: readonly string[] };
  readonly timeoutMs: number;
  /** Its scratch is made here, and deleted afterwards. */
  readonly stage: Stage;
}

export type StartAgent = (options: StepOptions) => Promise<StepResult>;

export const installCommand = (preset: Preset): string => `npm install -g ${preset.npmPackage}`;

export async function withAgent<T>(
  binding: Binding,
  settings: Settings,
  { command, preset, grants, timeoutMs, stage }: Launch,
  drive: (start: StartAgent) => Promise<T>,
): Promise<T> {
  const { host, rig } = binding;
  const path = agentPath(host, rig);
  const words = locate(host, path, command, preset && installCommand(preset));
  const read = grantedPaths(host, "agent", grants?.read ?? []);
  const env = { ...preset?.env, ...valuesOf(host, [...(preset?.variables ?? []), ...(grants?.env ?? [])]) };
  const executor = await chooseExecutor(binding, settings, { read, env });
  const step = { run: `exec ${words.map(shellWord).join(" ")}`, network: true, timeoutMs };
  executor.admit(step);
  mkdirSync(stage.scratch, { mode: 0o700 });
  try {
    const home = makeFolder(homeFolderOf(stage));
    const takeLoginBack = lendLogin(host, preset?.files ?? [], home);
    // An agent gets all of its grants there, also those that a check would not.
    linkGrants(home, host.paths.userHome, read);
    const run = await executor.open({ ...stage, shown: programPaths(host, path, words) });
    return await drive((options) => run(step, options)).finally(takeLoginBack);
  } finally {
    // Not left to the trash: it holds a login.
    await deleteFolders(host, [stage.scratch]);
  }
}
