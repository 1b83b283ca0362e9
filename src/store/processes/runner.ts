import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

export const RUNNER_LOCK = "runner";
/** Held by an heir: a process with better access than the runner, while it waits to replace it. */
export const HEIR_LOCK = "runner-heir";

export interface RunnerRecord {
  readonly pid: number | null;
  readonly summonedAt: number;
  /** Set by `slipway stop`, cleared by the next command that needs the runner. */
  readonly stoppedAt: number | null;
  /** The entry point of the runner's installation. */
  readonly entry: string | null;
  /** That of the last other installation that needed this runner. */
  readonly summoner: string | null;
  /** Whether another installation's runner made way for this one. */
  readonly tookOver: boolean;
  /** 0 once the heir has its lock. */
  readonly heirSummonedAt: number;
}

export const runnerRecord = (host: Host): RunnerRecord =>
  database(host).get<RunnerRecord>("SELECT * FROM runner") as RunnerRecord;

export const updateRunner = (host: Host, fields: Partial<RunnerRecord>): void =>
  database(host).update<RunnerRecord>("runner", 1, fields);
