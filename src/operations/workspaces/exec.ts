import type { ChildProcess, StdioOptions } from "node:child_process";
import { mapLimited } from "../../host/concurrency.ts";
import { EXIT, refusal } from "../../host/errors.ts";
import { SECOND } from "../../host/values/duration.ts";
import { inQuotes } from "../../host/values/text.ts";
import { type Workspace, workspacesOf } from "../../store/repositories/workspaces.ts";
import { findWorkspace, problemWith } from "../../workspaces/find.ts";
import { type Ending, launch } from "../../workspaces/launch.ts";
import type { Context, Watch } from "../context.ts";

const DEFAULT_JOBS = 8;

export interface ExecInput {
  readonly item?: string;
  readonly all?: boolean;
  readonly jobs?: number | string;
  /** The program and its arguments. No shell reads them. */
  readonly command: readonly string[];
}

export interface Output {
  readonly item: string;
  readonly stream: "stdout" | "stderr";
  readonly output: string;
}

export type Result = Ending & Pick<Workspace, "item" | "path" | "port">;

export interface Executed {
  /** The command's own. With `all`, 1 unless it exited 0 in every workspace. */
  readonly exit: number;
  readonly results: readonly Result[];
}

/** What a front door ties the commands to. */
export interface Wiring {
  /** By default no input, and the output goes to `onOutput`. */
  readonly stdio?: StdioOptions;
  readonly onOutput?: (output: Output) => void;
  readonly onStart?: (child: ChildProcess) => void;
  readonly onEnd?: (result: Result) => void;
  /** No more commands start after it aborts. */
  readonly signal?: AbortSignal;
}

function checkExec({ item, all, jobs, command }: ExecInput): void {
  const usage = (message: string) =>
    refusal("usage", message, "Run `slipway exec [item] -- COMMAND…` or `slipway exec --all -- COMMAND…`.");
  if (!command[0]) throw usage("No command was given after `--`.");
  if (all && item !== undefined) throw usage("`--all` takes no item.");
  if (jobs === undefined) return;
  if (!all) throw usage("`--jobs` is only for `--all`.");
  if (!/^[1-9]\d*$/.test(String(jobs)))
    throw usage(`\`--jobs\` takes a whole number from 1, not ${inQuotes(String(jobs))}.`);
}

function connect(child: ChildProcess, item: string, { onOutput, onStart }: Wiring, aborted: Promise<unknown>): void {
  for (const stream of ["stdout", "stderr"] as const)
    child[stream]?.setEncoding("utf8").on("data", (output: string) => onOutput?.({ item, stream, output }));
  // A process that the command left behind may hold its pipes for ever, which must not outlast an abort.
  const letGo = () => setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe?.destroy()), SECOND).unref();
  child.once("exit", () => void aborted.then(letGo));
  onStart?.(child);
}

export async function execWired(context: Context, input: ExecInput, wiring: Wiring): Promise<Executed> {
  checkExec(input);
  const { item, all, command, jobs = DEFAULT_JOBS } = input;
  const [binding, here] = [await context.bind(), await context.here()];
  const workspaces = all ? workspacesOf(binding.host, binding.rig.id) : [findWorkspace(binding, item, here)];
  const aborted = new Promise((resolve) => wiring.signal?.addEventListener("abort", resolve, { once: true }));

  async function endingIn(workspace: Workspace): Promise<Ending> {
    const unfit = problemWith(binding, workspace);
    if (unfit) return { exit: unfit.exit, signal: null, problem: `${unfit.message} ${unfit.hint}` };
    if (wiring.signal?.aborted) return { exit: EXIT.no, signal: null, problem: "It was interrupted before its turn." };
    return launch(workspace, {
      command,
      cwd: all || item !== undefined ? workspace.path : context.cwd,
      env: context.host.env,
      stdio: wiring.stdio ?? ["ignore", "pipe", "pipe"],
      onStart: (child) => connect(child, workspace.item, wiring, aborted),
    });
  }
  const results = await mapLimited(workspaces, Number(jobs), async (workspace) => {
    const result = { item: workspace.item, path: workspace.path, port: workspace.port, ...(await endingIn(workspace)) };
    wiring.onEnd?.(result);
    return result;
  });
  const failed = results.find(({ exit }) => exit !== 0);
  return { exit: !failed ? EXIT.done : all ? EXIT.no : failed.exit, results };
}

/** Progress is what the commands print. An abort sends each SIGTERM, and waits for it to end. */
export async function exec(context: Context, input: ExecInput, { onProgress, signal }: Watch<Output> = {}) {
  const children: ChildProcess[] = [];
  const end = (): void => {
    for (const child of children) child.kill();
  };
  signal?.throwIfAborted();
  signal?.addEventListener("abort", end);
  try {
    const onStart = (child: ChildProcess): void => void children.push(child);
    const data = await execWired(context, input, { onOutput: onProgress, onStart, signal });
    signal?.throwIfAborted();
    return data;
  } finally {
    signal?.removeEventListener("abort", end);
  }
}
