// The executor for hosts without a sandbox. A step has the user's own rights, and the host's network.

import { spawn } from "node:child_process";
import type { Environment } from "../../host/host.ts";
import { kill } from "../../host/processes/own-processes.ts";
import { digest } from "../../host/values/text.ts";
import { secretsOf } from "../output/secrets.ts";
import type { Executor } from "./executor.ts";
import { fillHome, type HomeSources } from "./home.ts";
import { scriptOf } from "./script.ts";
import { makePrivatePaths, refuseHostList, stepEnvironment } from "./step-environment.ts";
import { type Started, type Stdio, statusOf, supervise } from "./supervise.ts";

/** Descriptor 3 closes when Slipway dies, however it dies. The watcher then ends the step's process group. */
const WATCHED = '(read -r _ <&3; kill -9 0) & exec /bin/sh -c -- "$1" 3<&-';

function startGroup(cwd: string, run: string, env: Environment, stdio: Stdio): Started {
  const child = spawn("/bin/sh", ["-c", WATCHED, "sh", run], {
    env,
    cwd,
    detached: true,
    stdio: [...stdio, "pipe"],
  });
  const stop = (): void => {
    if (child.pid) kill(-child.pid);
  };
  child.on("exit", stop);
  return {
    child,
    stop,
    result: () => ({ kind: "exited", status: statusOf(child) }),
  };
}

export function openExecutor(sources: HomeSources): Executor {
  const { recorded, granted } = sources;
  return {
    name: "open",
    confinement: "unconfined",
    overlays: false,
    path: recorded.path,
    grants: digest(granted.length > 0 ? [recorded, granted] : recorded),
    secrets: secretsOf(recorded),
    sealed: false,
    sharesLoopback: true,
    admit: (step) => refuseHostList("open", step),
    async open(stage) {
      const own = makePrivatePaths(stage, recorded);
      fillHome(own.home, sources);
      return async (step, options) => {
        refuseHostList("open", step);
        const env = stepEnvironment(recorded, stage, step, own);
        const start = (stdio: Stdio): Started => startGroup(stage.folder, scriptOf(step), env, stdio);
        return supervise({ ...options, step, scratch: stage.scratch, path: recorded.path, start });
      };
    },
  };
}
