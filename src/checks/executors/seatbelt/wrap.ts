// Asking sandbox-runtime for the command that confines a script: Seatbelt on macOS, its own bubblewrap on Linux.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { ignore } from "../../../host/debug.ts";
import { realPath } from "../../../host/files/files.ts";
import type { Environment, Host } from "../../../host/host.ts";
import { shellWord } from "../../../host/values/text.ts";
import { MOST_REFUSED } from "../../allowlist/refusals.ts";
import type { Step } from "../executor.ts";
import { complaintOf } from "../supervise.ts";
import type { Report, Request } from "./process.ts";
import { type Access, fileRules } from "./rules.ts";

export interface Confinement extends Access {
  readonly network: Step["network"];
  /** On macOS, whether it may use the host's loopback. On Linux it has its own. */
  readonly loopback: boolean;
  /** Folders in which it may make and reach Unix sockets. */
  readonly sockets: readonly string[];
  /** Where to find the programs that the library runs. */
  readonly path: string;
  /** The user's proxy settings, which the library's proxy follows. */
  readonly proxies?: Environment;
}

export interface Wrapped {
  /** For `/bin/sh -c`. It keeps variables and descriptors, but for `TMPDIR` and the proxy's. */
  readonly command: string;
  /** Ends the proxy, and gives what it refused, each as `host:port`. */
  close(): Promise<string[]>;
}

/** On Linux the library starts its bridge to the proxy beside the script, and does not wait for it. */
const AWAIT_BRIDGE = "socat -u /dev/null TCP:127.0.0.1:3128,retry=500,interval=0.01 || exit";

export function requestFor(host: Host, wanted: Confinement, script: string, platform: NodeJS.Platform): Request {
  const { network, loopback, sockets } = wanted;
  const { filesystem, links } = fileRules(wanted, platform);
  const [hasProxy, isLinux] = [typeof network !== "boolean", platform === "linux"];
  const lines = links.map(([path, target]) => {
    const [folder, to, link] = [dirname(path), target, path].map(shellWord);
    return `[ -L ${link} ] || { mkdir -p ${folder} && ln -s -- ${to} ${link}; } || exit`;
  });
  return {
    script: [...lines, ...(hasProxy && isLinux ? [AWAIT_BRIDGE] : []), script].join("\n"),
    hasProxy,
    config: {
      filesystem,
      network: {
        ...(network !== true && { allowedDomains: network ? [...network] : [] }),
        deniedDomains: [],
        allowLocalBinding: loopback,
        allowUnixSockets: [...sockets],
        // On Linux the host's sockets are out of sight already, so the library's filter program is not shipped.
        allowAllUnixSockets: isLinux,
      },
      seccomp: { argv0: "unused" },
      // It opens the service that verifies certificates, which makes requests of its own.
      enableWeakerNetworkIsolation: network === true,
      javaAgentJarPath: join(dirname(host.installation.entry), "srt-proxy-agent.jar"),
    },
  };
}

/** The process removes its folder even when Slipway is killed. */
const TIDIED = '"$@"; rm -rf -- "$TMPDIR"';

export async function wrapScript(host: Host, wanted: Confinement, script: string): Promise<Wrapped> {
  const request = requestFor(host, wanted, script, process.platform);
  // The library guards, and on Linux plants, dot files in its current folder and opens parts of its home to the step,
  // so both are an empty folder. It also holds the proxy's sockets, whose paths may have only 104 bytes on macOS.
  const folder = realPath(mkdtempSync("/tmp/slipway-"));
  const child = spawn("/bin/sh", ["-c", TIDIED, "sh", process.execPath, host.installation.entry, "sandbox-runtime"], {
    cwd: folder,
    env: { ...wanted.proxies, PATH: `${wanted.path}:/usr/bin:/bin`, HOME: folder, TMPDIR: folder },
    detached: true,
  });
  const ended = new Promise((resolve) => child.on("close", resolve).on("error", resolve));
  const refused = new Set<string>();
  const complaint = complaintOf(child);
  child.stdin.on("error", ignore("the sandbox runtime closed its input")).write(`${JSON.stringify(request)}\n`);

  async function close(): Promise<string[]> {
    child.stdin.end();
    await ended;
    rmSync(folder, { recursive: true, force: true });
    return [...refused];
  }

  const answer = await new Promise<Exclude<Report, { refused: string }>>((resolve) => {
    createInterface({ input: child.stdout }).on("line", (line) => {
      const report = JSON.parse(line) as Report;
      if (!("refused" in report)) resolve(report);
      else if (refused.size < MOST_REFUSED) refused.add(report.refused);
    });
    void ended.then(() => resolve({ error: complaint() || "its process ended" }));
  });
  if ("command" in answer) return { command: answer.command, close };
  await close();
  throw new Error(`sandbox-runtime did not start: ${answer.error}`);
}
