// Every git command that talks to a remote runs here, and is given up once it is silent.

import type { Environment } from "../../host/host.ts";
import { type ProgramOptions, type ProgramResult, runProgram, type Watch } from "../../host/processes/subprocess.ts";
import { MINUTE, SECOND } from "../../host/values/duration.ts";

const WITH_METER = ["fetch", "push", "clone"];
const LOOK_EVERY_MS = SECOND / 2;
const WORTH_TELLING_MS = 3 * SECOND;
/** What a transfer that is about to end gets, when its process is told to stop. */
const LAST_CHANCE_MS = SECOND;

/** ssh and git-lfs are busy on a dead line too, with keep-alives and retries. */
const GIT_ITSELF = /^git(?!-lfs)/;
const METER =
  /^(remote: )?(\w+ (LFS )?objects:|Resolving deltas:|Checking connectivity:|Delta compression using|Total \d+ \(delta|Cloning into ).*[\r\n]*/gm;

export const isTransfer = ([command = "", action]: readonly string[]): boolean =>
  [...WITH_METER, "ls-remote"].includes(command) ||
  (command === "lfs" && (action === "fetch" || action === "push")) ||
  (command === "submodule" && action === "update");

export const STALLED = "transfer_stalled";

export const wasGivenUp = ({ status }: ProgramResult): boolean => status === null;

function silenceLimit(env: Environment): number {
  const seconds = Number(env.SLIPWAY_STALL_SECONDS);
  return seconds > 0 ? seconds * SECOND : MINUTE;
}

let cutOffAt = Number.POSITIVE_INFINITY;

export const areTransfersCutOff = (): boolean => performance.now() >= cutOffAt;

/** Waits for `ending`, which no transfer of this process may hold up for more than a moment. */
export async function cuttingOffTransfers<T>(ending: Promise<T>): Promise<T> {
  cutOffAt = performance.now() + LAST_CHANCE_MS;
  try {
    return await ending;
  } finally {
    cutOffAt = Number.POSITIVE_INFINITY;
  }
}

export const CUT_OFF = "the transfer was cut off, as Slipway was told to stop";

export interface Silence {
  readonly folder: string | undefined;
  readonly command: string;
}

/** The transfers of this process that are under way, and how long each has been silent. */
const underWay = new Map<Silence, number>();

export const silentTransfers = (): Silence[] =>
  [...underWay].flatMap(([transfer, silentMs]) => (silentMs >= WORTH_TELLING_MS ? [transfer] : []));

/** Silence is counted in looks, so time that this process spent suspended or busy is not held against the remote. */
function silenceWatch(transfer: Silence, limitMs: number): Watch {
  let last = "";
  return {
    everyMs: LOOK_EVERY_MS,
    async objection(pid, printed) {
      const { trafficOf } = await import("../../host/processes/process-tree.ts");
      const before = underWay.get(transfer);
      if (before === undefined) return undefined;
      if (areTransfersCutOff()) return CUT_OFF;
      const now = `${printed} ${trafficOf(pid, GIT_ITSELF)}`;
      const silentMs = now === last ? before + LOOK_EVERY_MS : 0;
      last = now;
      underWay.set(transfer, silentMs);
      if (silentMs < limitMs) return undefined;
      return `the transfer was silent for ${limitMs / SECOND} seconds, and was given up`;
    },
  };
}

/** `patienceMs` shortens the limit, for a caller that can do without the answer. */
export async function runTransfer(
  args: readonly string[],
  options: ProgramOptions,
  patienceMs = Number.POSITIVE_INFINITY,
): Promise<ProgramResult> {
  if (areTransfersCutOff()) return { status: null, stdout: "", stderr: CUT_OFF, bytes: Buffer.alloc(0) };
  const [command = "", ...rest] = args;
  const transfer = { folder: options.cwd, command };
  underWay.set(transfer, 0);
  const result = await runProgram("git", WITH_METER.includes(command) ? [command, "--progress", ...rest] : args, {
    ...options,
    env: { ...options.env, GIT_LFS_FORCE_PROGRESS: "1" },
    watch: silenceWatch(transfer, Math.min(patienceMs, silenceLimit(options.env))),
  }).finally(() => underWay.delete(transfer));
  return { ...result, stderr: result.stderr.replace(METER, "") };
}
