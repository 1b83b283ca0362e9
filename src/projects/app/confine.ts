// Starts an app under the executor that the host settings name. docs/apps.md says in words what it sees.
import { join } from "node:path";
import { mountArguments } from "../../checks/executors/mounts.ts";
import { CONFINEMENT, probeBubblewrap } from "../../checks/executors/sandbox/bubblewrap.ts";
import { requireRuntimePrograms, usesSandboxRuntime } from "../../checks/executors/seatbelt/host.ts";
import { librariesOf, systemPaths } from "../../checks/executors/system.ts";
import { fault } from "../../host/errors.ts";
import { makeFolder, realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { shellWord } from "../../host/values/text.ts";
import type { Settings } from "../../settings/settings.ts";
import { launchWorkerd, type Workerd, type WorkerdOptions, workerdBinary } from "./workerd.ts";

let libraries: string[] | undefined;

async function inSandboxRuntime(host: Host, command: string[], shown: string[], data: string, sockets: string) {
  const path = host.env.PATH ?? "";
  requireRuntimePrograms(path);
  const { wrapScript } = await import("../../checks/executors/seatbelt/wrap.ts");
  const writable = [data, makeFolder(sockets)];
  const access = { shown: [...systemPaths(), ...shown], hidden: [], writable, fixed: [], sockets: [sockets] };
  const script = `cd ${shellWord(sockets)} && exec ${command.map(shellWord).join(" ")}`;
  const wrapped = await wrapScript(host, { ...access, network: false, loopback: false, path }, script);
  // Without a proxy the command needs the library no longer.
  await wrapped.close();
  return ["/usr/bin/env", `PATH=${path}`, "/bin/sh", "-c", `exec ${wrapped.command}`];
}

export async function launchConfined(
  host: Host,
  settings: Settings,
  options: Omit<WorkerdOptions, "listen" | "wrap">,
): Promise<Workerd> {
  const [bundle, data, scratch] = [realPath(options.bundle), realPath(options.data), realPath(options.scratch)];
  const sockets = join(scratch, "socket");
  const listen = { socket: join(sockets, "http") };
  if (settings.runs.executor === "open") return launchWorkerd({ ...options, listen });
  if (usesSandboxRuntime(settings)) {
    const wrap: WorkerdOptions["wrap"] = (command) =>
      inSandboxRuntime(host, command, [command[0], bundle, scratch], data, sockets);
    return launchWorkerd({ ...options, listen, wrap });
  }
  const probe = await probeBubblewrap(host, host.env.PATH ?? "");
  if (probe.kind !== "working")
    throw fault("no_sandbox", `The sandbox does not work: ${probe.reason}`, "Run `slipway doctor` for the fix.");
  libraries ??= ["/etc/ld.so.cache", ...(await librariesOf(await workerdBinary(), host.env.PATH))];
  const { mount, seal } = mountArguments({ shown: libraries, hidden: [], blank: "/dev/null" });
  const wrap: WorkerdOptions["wrap"] = (command) => [
    ...[probe.program, ...CONFINEMENT, ...mount],
    ...[command[0], bundle, scratch].flatMap((path) => ["--ro-bind", path, path]),
    ...[data, sockets].flatMap((path) => ["--bind", path, path]),
    ...[...seal, "--chdir", sockets, "--", ...command],
  ];
  return launchWorkerd({ ...options, listen, wrap });
}
