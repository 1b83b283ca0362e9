// What became of each check for one submission.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import type { RecordedRun } from "./trials.ts";

export interface CheckResult {
  readonly name: string;
  readonly verdict: "passed" | "failed" | "lost" | "cancelled" | "reused";
  /** Why it ran, or whose pass it reused. */
  readonly reason: string;
}

export interface Checks {
  readonly checks: readonly CheckResult[];
  /** Of all its checks, also where `checks` is cut short. `ran` includes `failed`. */
  readonly checkCounts: { readonly ran: number; readonly failed: number; readonly reused: number };
}

/** How many checks a list of submissions, a trailer or a tool names for each. */
export const MOST_NAMED = 50;

const rankOf = ({ verdict }: { verdict: string }): number =>
  verdict === "failed" ? 0 : verdict === "reused" ? 3 : verdict === "passed" ? 2 : 1;

/** Reused ones come last. */
export const failedFirst = <T extends { verdict: string }>(runs: readonly T[]): T[] =>
  runs.toSorted((a, b) => rankOf(a) - rankOf(b));

export const mostTelling = <T extends { verdict: string }>(runs: readonly T[]): readonly T[] =>
  runs.length > MOST_NAMED ? failedFirst(runs).slice(0, MOST_NAMED) : runs;

/** A trial's runs. A pass that it reused from the submission itself is given as the run that it was. */
export function runsFor(host: Host, submissionId: number, trialId: number | null): readonly RecordedRun[] {
  type Row = { runs: RecordedRun[] };
  const runs = database(host).get<Row>("SELECT runs FROM trials WHERE id = ?", trialId)?.runs ?? [];
  if (!runs.some(({ from }) => from === submissionId)) return runs;
  const earlier = database(host)
    .all<Row>("SELECT runs FROM trials WHERE submissionId = ? AND id <= ? ORDER BY id", submissionId, trialId)
    .flatMap((trial) => trial.runs.filter(({ verdict }) => verdict === "passed"));
  // A worker sends the log of a reused pass under a new name.
  const [byLog, byStep] = [
    new Map(earlier.map((run) => [run.log, run])),
    new Map(earlier.map((run) => [run.step, run])),
  ];
  const own = runs.map((run) => (run.from === submissionId && (byLog.get(run.log) ?? byStep.get(run.step))) || run);
  // Under a new policy, the trial may reuse what it has just run under the old one.
  return [...new Map(own.map((run) => [run.log ?? run, run])).values()];
}

/** The last try of each check. */
export function checksIn(runs: readonly RecordedRun[]): Checks {
  const last = new Map<string, CheckResult>();
  for (const { step: name, verdict, reason = "no reason was recorded" } of runs)
    if (name !== "toolchain" && verdict !== "skipped") last.set(name, { name, verdict, reason });
  const checks = [...last.values()];
  const count = (wanted: CheckResult["verdict"]): number => checks.filter(({ verdict }) => verdict === wanted).length;
  const reused = count("reused");
  return { checks, checkCounts: { ran: checks.length - reused, failed: count("failed"), reused } };
}

export const inBrief = <T extends Checks>(whole: T): T => ({ ...whole, checks: mostTelling(whole.checks) });
