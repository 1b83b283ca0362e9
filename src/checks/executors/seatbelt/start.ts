// Starting a step in the command that sandbox-runtime made for it.
import { spawn } from "node:child_process";
import type { Environment } from "../../../host/host.ts";
import { kill } from "../../../host/processes/own-processes.ts";
import { shellWord } from "../../../host/values/text.ts";
import { complaintOf, type Started, type Stdio, statusOf } from "../supervise.ts";

/** Descriptor 3 closes when Slipway dies, however it dies. The watcher then ends the step's process group. */
const WATCHED = '(read -r _ <&3; kill -9 0) >/dev/null 2>&1 4>&- & eval "exec $1"';

/**
 * What runs inside. The line on descriptor 3 tells a step's failure from the sandbox's, and ends a step that was
 * stopped as it started. Descriptor 2 is for the sandbox's complaints, so the step's standard error arrives as 4.
 */
export const stepScript = (folder: string, variables: string, run: string): string =>
  `cd ${shellWord(folder)} && export ${variables} && echo >&3 && exec /bin/sh -c -- ${shellWord(run)} 2>&4 3>&- 4>&-`;

export function startWrapped(command: string, env: Environment, [stdin, stdout, stderr]: Stdio): Started {
  const child = spawn("/bin/sh", ["-c", WATCHED, "sh", command], {
    env,
    cwd: "/",
    detached: true,
    stdio: [stdin, stdout, "pipe", "pipe", stderr],
  });
  const complaint = complaintOf(child);
  let hasBegun = false;
  child.stdio[3]?.on("data", () => {
    hasBegun = true;
  });
  const endGroup = (): void => {
    if (child.pid) kill(-child.pid);
  };
  child.on("exit", endGroup);
  return {
    child,
    stop() {
      child.stdio[3]?.destroy();
      endGroup();
    },
    result() {
      const status = statusOf(child);
      if (hasBegun) return { kind: "exited", status };
      return { kind: "lost", reason: complaint() || `the sandbox ended with status ${status}` };
    },
  };
}
