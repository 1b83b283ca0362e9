// The allowlist of variables that a step gets, under any executor.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fault } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Environment } from "../../host/host.ts";
import type { RecordedEnvironment } from "../../rigs/environment.ts";
import { neededOffline, npmrcText, withoutProxies } from "../../rigs/network-settings.ts";
import type { Stage, Step } from "./executor.ts";

/** The stage's private files. An executor may show them to steps under other paths. */
export interface PrivatePaths {
  readonly home: string;
  readonly tmp: string;
  readonly npmrc: string;
}

/** Where the host finds what steps have in `TMPDIR`. */
export const temporaryFolderOf = ({ scratch }: Stage): string => join(scratch, "tmp");

/** Where the host finds what steps have in `HOME`. */
export const homeFolderOf = ({ scratch }: Stage): string => join(scratch, "home");

export function makePrivatePaths(stage: Stage, { network }: RecordedEnvironment): PrivatePaths {
  const { scratch } = stage;
  const npmrc = join(makeFolder(scratch), "npmrc");
  writeFileSync(npmrc, npmrcText(network.npmrc), { mode: 0o600 });
  return { home: makeFolder(homeFolderOf(stage)), tmp: makeFolder(temporaryFolderOf(stage)), npmrc };
}

export function stepEnvironment(
  recorded: RecordedEnvironment,
  stage: Stage,
  step: Step,
  paths: PrivatePaths,
): Environment {
  const hasNpmrc = Object.keys(recorded.network.npmrc).length > 0;
  const network = { ...recorded.network.variables, ...(hasNpmrc && { NPM_CONFIG_USERCONFIG: paths.npmrc }) };
  return {
    CI: "true",
    LANG: "C.UTF-8",
    // Not `dumb`, under which Node's readline and others act differently even on a stream that a test made.
    TERM: "xterm",
    SHELL: "/bin/sh",
    ...recorded.preferences?.locale,
    TZ: recorded.preferences?.timeZone,
    ...recorded.toolchains,
    ...neededOffline(recorded.network.variables),
    ...(step.network === true && network),
    ...(typeof step.network !== "boolean" && withoutProxies(recorded.network.variables)),
    ...recorded.granted,
    PATH: recorded.path,
    HOME: paths.home,
    TMPDIR: paths.tmp,
    SLIPWAY_BASE: stage.base,
    ...stage.env,
  };
}

/** For executors whose network is all or nothing. */
export function refuseHostList(executor: string, step: Step): void {
  if (typeof step.network === "boolean") return;
  throw fault(
    "network_not_enforceable",
    `The ${executor} executor cannot limit the network to a list of hosts (${step.network.join(", ")}).`,
    'Use `executor = "sandbox"` in the host settings, or set `network` to true or false in slipway.toml.',
  );
}

/** Writes a file of the stage that no step can change. */
export function stageFile({ scratch }: Stage, name: string, content: string): string {
  const path = join(makeFolder(scratch), name);
  writeFileSync(path, content);
  return path;
}
