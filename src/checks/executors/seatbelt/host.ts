// Whether this host's sandbox is sandbox-runtime, and whether that works.

import { fault } from "../../../host/errors.ts";
import type { Host } from "../../../host/host.ts";
import { findProgram, runProgram } from "../../../host/processes/subprocess.ts";
import { MINUTE } from "../../../host/values/duration.ts";
import { clip } from "../../../host/values/text.ts";
import type { Settings } from "../../../settings/settings.ts";
import { systemPaths } from "../system.ts";

export const usesSandboxRuntime = (settings: Settings | undefined, platform = process.platform): boolean =>
  platform === "darwin" || settings?.sandbox.runtime === true;

const PACKAGES = { bwrap: "bubblewrap", socat: "socat", rg: "ripgrep" };

/** Throws a fault unless the programs that the library runs are there. */
export function requireRuntimePrograms(path: string, platform = process.platform): void {
  const needed = platform === "darwin" ? { "/usr/bin/sandbox-exec": "sandbox-exec" } : PACKAGES;
  const missing = Object.entries(needed).flatMap(([program, name]) => (findProgram(program, path) ? [] : [name]));
  if (missing.length === 0) return;
  throw fault(
    "no_sandbox",
    `The sandbox does not work: sandbox-runtime needs ${missing.join(" and ")}.`,
    platform === "darwin"
      ? 'To run checks unconfined instead, set executor = "open" under [runs] in config.toml.'
      : `Install ${missing.join(" and ")}, or take \`runtime\` out of [sandbox] in config.toml.`,
  );
}

/** Throws a fault unless an empty script runs in a minimal sandbox. */
export async function probeSandboxRuntime(host: Host, path: string): Promise<void> {
  requireRuntimePrograms(path);
  const { wrapScript } = await import("./wrap.ts");
  const access = { shown: systemPaths(), hidden: [], writable: [], fixed: [], sockets: [] };
  const { command, close } = await wrapScript(host, { ...access, network: false, loopback: false, path }, ":");
  const options = { env: { PATH: path }, timeoutMs: MINUTE };
  const { status, stderr } = await runProgram("/bin/sh", ["-c", command], options).finally(close);
  if (status === 0) return;
  throw fault(
    "no_sandbox",
    `The sandbox does not work: ${clip(stderr.trim(), 500) || `it ended with status ${status}`}`,
    'Start Slipway outside any other sandbox. To run checks unconfined instead, set executor = "open" under [runs].',
  );
}

/** For verdicts. It names each of bubblewrap's rules that Seatbelt cannot keep. */
export function runtimeConfinement(settings: Settings | undefined, platform = process.platform): string {
  if (platform !== "darwin") return "sandbox-runtime on bubblewrap";
  const loopback = settings?.sandbox.host_loopback ? "the host's loopback" : "no loopback";
  return `Seatbelt: ${loopback}, detached processes outlive a step, the network includes Unix sockets`;
}
