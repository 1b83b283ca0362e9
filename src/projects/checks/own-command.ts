// Running a built-in step: in the candidate's place, with a home and a temporary folder that no earlier step has seen.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { StepResult } from "../../checks/executors/executor.ts";
import { temporaryFolderOf } from "../../checks/executors/step-environment.ts";
import type { Check, Performance } from "../../checks/policy/types.ts";
import { fault } from "../../host/errors.ts";
import { makeFolder, readText, realPath, uniqueName } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { shellWord } from "../../host/values/text.ts";

export interface Command {
  readonly run: string;
  /** Paths of the host that it may read. */
  readonly shown?: readonly string[];
}

/** As Node would find it, with its links unresolved: the sandbox needs those too. */
const packageFolder = (from: string, name: string): string | undefined =>
  createRequire(from)
    .resolve.paths(name)
    ?.map((folder) => join(folder, name))
    .find((folder) => existsSync(join(folder, "package.json")));

/** A package of Slipway's, and the one that holds its program for this platform. */
function packageFolders({ installation }: Host, name: string): string[] {
  const folder = packageFolder(installation.entry, name);
  if (!folder) throw fault("package_missing", `Slipway's package ${name} is missing.`, "Install Slipway again.");
  const manifest = join(realPath(folder), "package.json");
  const { optionalDependencies = {} } = JSON.parse(readText(manifest) ?? "{}") as { optionalDependencies?: object };
  return [folder, ...Object.keys(optionalDependencies).flatMap((part) => packageFolder(manifest, part) ?? [])];
}

/** `slipway app-check`, with no more of the installation in sight than it needs. */
export function ownCommand(host: Host, args: readonly string[], packages: readonly string[]): Required<Command> {
  const { entry } = host.installation;
  return {
    run: [process.execPath, entry, "app-check", ...args].map(shellWord).join(" "),
    shown: [process.execPath, dirname(entry), ...packages.flatMap((name) => packageFolders(host, name))],
  };
}

/** `left` is where the host finds what the command wrote to `TMPDIR`. */
export async function runApart(
  { executor, stage, options }: Performance,
  check: Check,
  { run, shown }: Command,
): Promise<{ result: StepResult; left: string }> {
  const apart = { ...stage, shown, inherited: undefined, scratch: makeFolder(join(stage.scratch, uniqueName())) };
  const result = await (await executor.open(apart))({ ...check, run }, options);
  return { result, left: temporaryFolderOf(apart) };
}

export const succeeded = (result: StepResult): boolean => result.kind === "exited" && result.status === 0;
