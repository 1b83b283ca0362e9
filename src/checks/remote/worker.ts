import { dirname, join } from "node:path";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";
import type { TemporalSettings } from "../../settings/temporal.ts";
import { acquireLock } from "../../store/processes/locks.ts";
import { HEARTBEAT_MS, runOrder, type Workplace } from "./activity.ts";
import { connectionOptions, explainNative } from "./client.ts";
import type { Answer, Order } from "./messages.ts";
import { workerSdk } from "./sdk.ts";

export interface WorkerOptions extends Workplace {
  /** Throws when this machine cannot run steps: it would take every run, only to refuse it. */
  readonly examine: (settings: Settings) => Promise<void>;
  /** Ends the worker. Its runs go to another. */
  readonly signal: AbortSignal;
  readonly onReady: (about: { address: string; taskQueue: string; slots: number }) => void;
  readonly onRunEnded: () => void;
}

type Sdk = ReturnType<typeof workerSdk>;

function bundleWorkflows(sdk: Sdk, { installation }: Host) {
  return sdk.bundleWorkflowCode({
    workflowsPath: join(dirname(installation.entry), "workflows.cjs"),
    logger: sdk.Runtime.instance().logger,
    // After a global install, the SDK's parts lie in the worker package's own folder. No file needs a loader.
    webpackConfigHook: (config) => ({
      ...config,
      resolve: { ...config.resolve, modules: [...(config.resolve?.modules ?? []), ...sdk.packageFolders] },
      module: { ...config.module, rules: [] },
    }),
  });
}

async function serve(options: WorkerOptions, all: Settings, settings: TemporalSettings): Promise<void> {
  const { host, name, signal, onNews } = options;
  const { address, namespace, task_queue: taskQueue } = settings;
  const slots = all.runs.max;
  const wanted = connectionOptions(host, settings);
  const sdk = workerSdk(host);
  sdk.Runtime.install({
    shutdownSignals: [],
    logger: new sdk.DefaultLogger("ERROR", ({ message }) => signal.aborted || onNews(`Temporal: ${message}`)),
    telemetryOptions: { logging: { filter: { core: "ERROR", other: "ERROR" }, forward: {} } },
  });
  const rethrow = (error: unknown): never => {
    throw explainNative(error, settings);
  };
  let breakdown: unknown;
  /** A machine that broke would lose runs faster than the others finish them, so it leaves, and gives this one up. */
  async function take(order: Order): Promise<Answer> {
    const answer = await runOrder(options, order, sdk.Context.current()).finally(options.onRunEnded);
    if (answer.trials.at(-1)?.outcome.kind !== "lost") return answer;
    await options.examine(all).catch((error: unknown) => {
      breakdown = error;
      end();
      throw error;
    });
    return answer;
  }
  const connection = await sdk.NativeConnection.connect(wanted).catch(rethrow);
  const worker = await sdk.Worker.create({
    ...{ connection, namespace, taskQueue, identity: name },
    workflowBundle: await bundleWorkflows(sdk, host),
    activities: { runOrder: take },
    maxConcurrentActivityTaskExecutions: slots,
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    // Each task that a worker takes as it is cut off has to time out before another worker gets it.
    maxConcurrentActivityTaskPolls: Math.min(slots, 2),
    maxConcurrentWorkflowTaskPolls: 2,
    stickyQueueScheduleToStartTimeout: "1s",
    maxCachedWorkflows: 200,
    // A server that has gone must not keep a worker from ending.
    shutdownForceTime: "10s",
  }).catch(rethrow);
  const running = worker.run();
  const end = (): void => void (worker.getState() === "RUNNING" && worker.shutdown());
  if (signal.aborted) end();
  else options.onReady({ address, taskQueue, slots });
  signal.addEventListener("abort", end);
  await running.then(
    () => connection.close(),
    (error: unknown) => signal.aborted || breakdown || rethrow(error),
  );
  if (breakdown) throw breakdown;
}

/** Takes runs from the task queue, `runs.max` at a time, until the signal comes. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { host } = options;
  const settings = await loadSettings(host);
  const { temporal } = settings;
  if (!temporal) {
    const hint = `Add \`address = "HOST:PORT"\` under [temporal] in ${host.paths.settings}; see docs/workers.md.`;
    throw refusal("no_temporal_address", "A worker needs the address of a Temporal server.", hint);
  }
  await options.examine(settings);
  // A worker's memory is the whole truth about which of its places are in use.
  const lock = await acquireLock(host, "worker", 0);
  if (!lock) {
    const hint = "Raise `max` under [runs] and restart that one, or give this one a SLIPWAY_HOME of its own.";
    throw refusal("worker_running", `A worker is already running in ${host.paths.state}.`, hint);
  }
  try {
    await serve(options, settings, temporal);
  } finally {
    lock.release();
  }
}
