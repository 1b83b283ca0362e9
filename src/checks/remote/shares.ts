// Splitting the checks of a graph among workers, and joining their answers.
import type { RecordedRun } from "../../store/queue/trials.ts";
import { chosenFrom, type Group } from "../graph/expand.ts";
import { TOOLCHAIN } from "../policy/types.ts";
import type { Outcome } from "../trial-types.ts";
import type { Trial } from "../verdicts/reuse.ts";

type Only = readonly string[] | undefined;

export const namesOf = (groups: readonly Group[], only: Only): string[] =>
  chosenFrom(groups, only).map(({ name }) => name);

/** The `only` of each order. The checks that no other needs are dealt out in turn, and each takes its needs along. */
export function sharesOf(groups: readonly Group[], only: Only, most: number): Only[] {
  const chosen = chosenFrom(groups, only);
  const needed = new Set(chosen.flatMap(({ group }) => group.needs));
  const ends = chosen.filter(({ group }) => !needed.has(group)).map(({ name }) => name);
  const length = Math.min(most, ends.length);
  if (length <= 1) return [only];
  const asked = new Set(only ?? chosen.map(({ name }) => name));
  return Array.from({ length }, (_, share) => {
    const own = ends.filter((_, index) => index % length === share);
    // A need that is not named may rest on an older pass than the trial allows.
    return [TOOLCHAIN, ...namesOf(groups, own)].filter((name) => asked.has(name));
  });
}

function outcomeOf(names: readonly string[], outcomes: readonly Outcome[]): Outcome {
  const failed = outcomes.filter((outcome) => outcome.kind === "failed");
  const [first] = failed.toSorted((a, b) => names.indexOf(a.check) - names.indexOf(b.check));
  if (!first) {
    const unpassed = outcomes.filter(({ kind }) => kind !== "passed");
    return unpassed.find((outcome) => "error" in outcome) ?? unpassed[0] ?? { kind: "passed" };
  }
  const summaries = new Map(
    [...failed, first].flatMap((each) => each.failures ?? [each]).map(({ check, summary }) => [check, summary]),
  );
  const failures = [...summaries]
    .map(([check, summary]) => ({ check, summary }))
    .sort((a, b) => names.indexOf(a.check) - names.indexOf(b.check));
  return failures.length > 1 ? { ...first, failures } : first;
}

/** Of a step that several shares have, the runs that say most. */
const TELLING: readonly RecordedRun["verdict"][] = ["failed", "passed", "reused", "skipped", "lost", "cancelled"];
const rankOf = (runs: readonly RecordedRun[]): number => TELLING.indexOf(runs.at(-1)?.verdict ?? "cancelled");

/** `checks` gives the order. A need that several shares ran is listed once, and is flaky if they disagree. */
export function joinShares(checks: readonly string[], shares: readonly Trial[]): Trial {
  const names = [TOOLCHAIN, ...checks];
  const byStep = new Map<string, RecordedRun[][]>(names.map((name) => [name, []]));
  const timings: Record<string, number> = {};
  for (const share of shares) {
    const own = new Map<string, RecordedRun[]>();
    for (const run of share.runs) own.set(run.step, [...(own.get(run.step) ?? []), run]);
    for (const [step, runs] of own) byStep.get(step)?.push(runs);
    for (const [name, ms] of Object.entries(share.timings)) timings[name] = Math.max(timings[name] ?? 0, ms);
  }
  const endsAs = (name: string, verdict: string) => byStep.get(name)?.some((runs) => runs.at(-1)?.verdict === verdict);
  const disputed = checks.filter((name) => endsAs(name, "passed") && endsAs(name, "failed"));
  return {
    outcome: outcomeOf(
      names,
      shares.map(({ outcome }) => outcome),
    ),
    runs: [...byStep.values()].flatMap((each) => each.sort((a, b) => rankOf(a) - rankOf(b))[0] ?? []),
    caches: shares.find(({ caches }) => caches.length > 0)?.caches ?? [],
    flaky: [...new Set([...shares.flatMap(({ flaky }) => flaky), ...disputed])],
    warnings: [...new Set(shares.flatMap(({ warnings = [] }) => warnings))],
    timings,
  };
}

/** A check for which a trial that claims to have passed shows no pass. */
export function leftOut(checks: readonly string[], { outcome, runs }: Trial): string | undefined {
  if (outcome.kind !== "passed") return undefined;
  const last = new Map(runs.map(({ step, verdict }) => [step, verdict]));
  return checks.find((name) => last.get(name) !== "passed" && last.get(name) !== "reused");
}
