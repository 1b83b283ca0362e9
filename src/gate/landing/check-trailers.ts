// What a landing's trailers say of its checks.
import type { Host } from "../../host/host.ts";
import { checksIn, MOST_NAMED } from "../../store/queue/checks.ts";
import { type TrialRecord, trialsOnTree } from "../../store/queue/trials.ts";
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import { policiesOf } from "../candidates/judge.ts";

export type Field = readonly [name: string, value: string | null | undefined];

export function listed(names: readonly string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function checkFields(host: Host, tested: Candidate, trial: TrialRecord): Field[] {
  const names = checksIn(trial.runs).checks.map(({ name }) => name);
  // A project's candidate may not need every built-in check.
  const passed = policiesOf(tested)
    .flatMap(({ checks }) => checks)
    .filter(({ name, each }) => names.some((other) => (each ? other.startsWith(`${name}:`) : other === name)));
  // The trial that lands may only gather the passes of earlier ones on the same tree.
  const ids = membersOfCandidate(tested).map(({ submission }) => submission.id);
  const earlier = trial.runs.some(({ from }) => from && ids.includes(from)) ? trialsOnTree(host, ids, trial.tree) : [];
  const runs = [...earlier, trial].flatMap(({ runs }) => runs);
  const ran = new Set(runs.filter(({ verdict }) => verdict === "passed").map(({ step }) => step));
  return [
    ["Passed", [...new Set(passed.map(({ name }) => name))].join(", ")],
    ["Ran", listed(names.filter((name) => ran.has(name)))],
    ["Reused", listed(names.filter((name) => !ran.has(name)))],
  ];
}
