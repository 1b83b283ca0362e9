// Running a user's own command in a workspace: with the user's rights, and under no executor.
import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { constants } from "node:os";
import { errorCode, explain } from "../host/errors.ts";
import type { Environment } from "../host/host.ts";
import { inQuotes } from "../host/values/text.ts";
import type { Workspace } from "../store/repositories/workspaces.ts";

export interface Ending {
  /** As a shell gives it: 128 and the number for a signal, 127 for a missing program, 126 for one that cannot start. */
  readonly exit: number;
  readonly signal: string | null;
  /** Why it never started. */
  readonly problem: string | null;
}

export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
  readonly stdio: StdioOptions;
  onStart(child: ChildProcess): void;
}

/** A git hook or alias leaves these behind, and they would turn the command's git to another checkout. */
const OTHER_CHECKOUT = /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|PREFIX)$/;

function unstarted(program: string, error: unknown): Ending {
  const isMissing = errorCode(error) === "ENOENT";
  const why = isMissing ? "was not found. Check its name and your PATH" : `cannot be run: ${explain(error).message}`;
  return { exit: isMissing ? 127 : 126, signal: null, problem: `The program ${inQuotes(program)} ${why}.` };
}

/** What a command that was started in a workspace passes on, and that would mislead one which is not. */
const OF_A_WORKSPACE = /^(PWD|PORT|SLIPWAY_PORT|SLIPWAY_ITEM)$/;

export const outsideWorkspaces = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !OTHER_CHECKOUT.test(name) && !OF_A_WORKSPACE.test(name)));

export const environmentIn = ({ item, port }: Workspace, env: Environment, cwd: string): Environment => ({
  ...outsideWorkspaces(env),
  ...{ PWD: cwd, PORT: String(port), SLIPWAY_PORT: String(port), SLIPWAY_ITEM: item },
});

export function launch(workspace: Workspace, { command, cwd, stdio, onStart, ...how }: Launch): Promise<Ending> {
  const [program = "", ...args] = command;
  const env = environmentIn(workspace, how.env, cwd);
  return new Promise<Ending>((resolve, reject) => {
    const child = spawn(program, args, { cwd, env, stdio });
    // Once it runs, an error is only a signal that could not be sent.
    child.on("error", (error) => child.pid === undefined && reject(error));
    if (child.pid === undefined) return;
    child.on("close", (status, signal) =>
      resolve({ exit: signal ? 128 + constants.signals[signal] : Number(status), signal, problem: null }),
    );
    onStart(child);
  }).catch((error: unknown) => unstarted(program, error));
}
