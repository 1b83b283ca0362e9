// What `doctor` says about this machine, whatever rigs it has.
import { existsSync } from "node:fs";
import { grantedPaths } from "../checks/executors/grants.ts";
import { probeBubblewrap } from "../checks/executors/sandbox/bubblewrap.ts";
import { installFix, namespaceFix, packageFix } from "../checks/executors/sandbox/fix.ts";
import { NO_STRACE, whyNoTrace } from "../checks/executors/sandbox/tracing.ts";
import { probeSandboxRuntime, runtimeConfinement, usesSandboxRuntime } from "../checks/executors/seatbelt/host.ts";
import { askForWorkers } from "../checks/remote/worker-status.ts";
import type { Host } from "../host/host.ts";
import { findChromium, INSTALL_CHROMIUM } from "../host/processes/find-chromium.ts";
import { findProgram } from "../host/processes/subprocess.ts";
import { isAtLeast, plural } from "../host/values/text.ts";
import { trustedPath } from "../rigs/environment.ts";
import type { Settings } from "../settings/settings.ts";
import type { TemporalSettings } from "../settings/temporal.ts";
import { hasDatabase, hasRecords } from "../store/database/database.ts";
import { refreshNotes } from "../store/database/notes.ts";
import { runningServer } from "../store/processes/server.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { bad, good, type Result } from "./finding.ts";
import { rebuildIfDamaged } from "./rebuild.ts";

export function atLeast(program: string, version: string, least: string): Result {
  return isAtLeast(version, least)
    ? good(version)
    : bad(`${version} is too old.`, `Install ${program} ${least} or later.`);
}

export function examineSettings(host: Host, settings: Settings): Result {
  const missing = grantedPaths(host, "sandbox", settings.sandbox.read).filter((path) => !existsSync(path));
  const file = host.paths.settings;
  if (!existsSync(file)) return good(`the defaults; there is no ${file}`);
  return good(file, missing.length > 0 ? `sandbox.read names what is not there: ${missing.join(", ")}` : null);
}

export async function examineSandbox(host: Host, settings: Settings | undefined): Promise<Result> {
  if (settings?.runs.executor === "open") return good('not used: with executor = "open", checks run unconfined');
  const path = trustedPath(host);
  if (usesSandboxRuntime(settings)) {
    await probeSandboxRuntime(host, path);
    return good(`works (${runtimeConfinement(settings)})`);
  }
  const probe = await probeBubblewrap(host, path);
  if (probe.kind === "working") return good(`${probe.program} works`);
  const program = findProgram("bwrap", path);
  return bad(probe.reason, program ? namespaceFix(program) : installFix(process.platform, path));
}

export async function examineOverlay(host: Host, settings: Settings | undefined): Promise<Result> {
  const copying = (why: string): string => `not used (${why}), so places take the slower copy path`;
  if (settings?.runs.executor === "open") return good(copying("no sandbox"));
  if (settings?.runs.executor === "container") return good(copying("containers"));
  if (usesSandboxRuntime(settings)) return good(copying("sandbox-runtime has none"));
  if (settings?.sandbox.overlay === false) return good(copying("overlay = false"));
  const probe = await probeBubblewrap(host, trustedPath(host));
  if (probe.kind !== "working") return good(copying("no sandbox"));
  if (!probe.noOverlay) return good("works");
  const needs = "Overlays need bubblewrap 0.11, Linux 5.11, and the Slipway home on a file system such as ext4.";
  return good(copying(probe.noOverlay), needs);
}

/** Never a failure: without a trace, checks only run more often. */
export async function examineTracing(host: Host, settings: Settings | undefined): Promise<Result> {
  const untraced = (why: string): string => `not used (${why}), so \`trace = true\` saves no runs`;
  if (settings?.runs.executor === "open") return good(untraced("no sandbox"));
  if (settings?.runs.executor === "container") return good(untraced("containers"));
  if (usesSandboxRuntime(settings)) return good(untraced("sandbox-runtime cannot trace"));
  const path = trustedPath(host);
  const probe = await probeBubblewrap(host, path);
  if (probe.kind !== "working") return good(untraced("no sandbox"));
  const reason = await whyNoTrace(host, probe.program, path);
  if (!reason) return good("works");
  const needs =
    "Tracing needs strace 5.8 and the right to use ptrace: `kernel.yama.ptrace_scope` at 0 or 1, and no debugger or other tracer on Slipway itself.";
  return good(untraced(reason), reason === NO_STRACE ? packageFix("strace", path) : needs);
}

/** On a worker's machine, which hands out no runs, it is enough that the server answers. */
export async function examineTemporal(
  host: Host,
  temporal: TemporalSettings,
  handsOut: boolean,
  rigs: Rig[],
): Promise<Result> {
  const { address, workers, problem } = await askForWorkers(host, temporal);
  if (problem && (handsOut || !workers)) return bad(problem.message, problem.hint);
  const isUnserved = handsOut && rigs.some(({ hosted }) => hosted) && !runningServer(host);
  const hint = "A worker on another machine gets hosted canonicals from `slipway serve`, which is not running.";
  return good(`${address} answers, and has ${plural(workers?.length ?? 0, "worker")}`, isUnserved ? hint : null);
}

export async function examineDatabase(host: Host): Promise<Result> {
  if (!hasRecords(host)) return good("none yet; the first rig makes it");
  const rebuilt = await rebuildIfDamaged(host);
  if (hasDatabase(host)) refreshNotes(host);
  return rebuilt ?? good(host.paths.database);
}

export function examineChromium(host: Host, hasProjects: boolean): Result {
  const program = findChromium(trustedPath(host));
  if (program) return good(program);
  if (!hasProjects) return good("not installed; only projects need it, for their browser check");
  return bad("Chromium is not on PATH, so no change to a project's pages can land.", INSTALL_CHROMIUM);
}
