// What the trials so far say of each candidate, and of the target.
import { type Policy, TOOLCHAIN } from "../../checks/policy/types.ts";
import type { Candidate } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import type { FailedStep } from "../submissions/failure.ts";
import { type Action, decide, type Verdict } from "./schedule.ts";
import { type Attempt, findingKey, type Line, type QueueState, type Tip } from "./state.ts";

type OnTarget = Extract<Verdict, { kind: "failed" }>["onTarget"];

export const redChecks = ({ findings, target }: Tip): string[] =>
  [...findings.values()].flatMap(({ at, check, outcome }) =>
    outcome?.kind === "failed" && at === target.tip ? [check] : [],
  );

export function failuresOf(attempt: Attempt | undefined): readonly FailedStep[] {
  const outcome = attempt?.judgement?.outcome;
  if (outcome?.kind !== "failed") return [];
  return [outcome, ...(outcome.failures ?? []).filter(({ check }) => check !== outcome.check)];
}

/** A check that `each` makes is named after its rule. */
export const usesNetwork = (policy: Policy, check: string): boolean =>
  (check === TOOLCHAIN
    ? policy.toolchain
    : (policy.checks.find(({ name }) => name === check) ??
      policy.checks.find(({ name }) => check.startsWith(`${name}:`)))
  )?.network !== false;

/** The target's policy, if that gave the outcome. The target cannot be asked about one that only the submission has. */
export const targetsPolicy = ({ candidate, judgement }: Attempt): Policy | undefined =>
  judgement?.policy === candidate.oldPolicy ? candidate.oldPolicy : undefined;

/**
 * What the target says of a check that an attempt failed. The host can break at any time, so a pass from before the
 * submission was queued proves nothing, and for a step with the network neither does one from before the failure.
 */
export function onTarget(state: QueueState, tip: Tip, attempt: Attempt, check: string): OnTarget {
  const { ground, candidate, endedAt: failedAt = 0 } = attempt;
  const policy = targetsPolicy(attempt);
  if (!policy) return "passed";
  const queuedAt = state.members.get(candidate.submission.id)?.queuedAt ?? 0;
  const passedAt = ground.tip === tip.target.tip ? tip.passedAt : 0;
  const { probe, outcome = { kind: "passed" }, endedAt = passedAt } = tip.findings.get(findingKey(ground, check)) ?? {};
  if (probe) return "running";
  if (outcome.kind === "failed") return "failed";
  if (outcome.kind !== "passed") return endedAt < failedAt ? "untried" : "faulted";
  return endedAt < (usesNetwork(policy, check) ? failedAt : queuedAt) ? "untried" : "passed";
}

/** One failed check that the target passes is enough for a blame, and a hold takes them all. */
const DECISIVE_FIRST: readonly OnTarget[] = ["passed", "running", "untried", "faulted"];
const [UNTRIED, RUNNING]: readonly [Verdict, Verdict] = [{ kind: "untried" }, { kind: "running" }];

function verdictOf(state: QueueState, tip: Tip, { submission: { id } }: Candidate): Verdict {
  const attempt = state.attempts.get(id);
  if (!attempt?.judgement) return attempt ? RUNNING : UNTRIED;
  const { outcome } = attempt.judgement;
  if (outcome.kind !== "failed") return { kind: outcome.kind === "passed" ? "passed" : "faulted" };
  const answers = failuresOf(attempt).map(({ check }) => onTarget(state, tip, attempt, check));
  return { kind: "failed", onTarget: DECISIVE_FIRST.find((answer) => answers.includes(answer)) ?? "failed" };
}

/** What the schedule's rules ask for in one line, given so many free slots. */
export function actionsOf(state: QueueState, tip: Tip, { shape, candidates }: Line, free: number): Action[] {
  const entries = candidates.map((candidate) => ({
    id: candidate.submission.id,
    verdict: verdictOf(state, tip, candidate),
  }));
  return decide({ shape, candidates: entries }, free);
}

/**
 * Whether a pass that has landed clears the new tip of a later failure. A reused one says nothing of the host as it is
 * now, and a landing may save a cache that its own run never met.
 */
export function provesTip({ policy }: Target, { hasReuse, trial }: Judgement): boolean {
  if (hasReuse) return false;
  if (policy.kind !== "valid" || policy.policy.caches.length === 0) return true;
  const uses = trial?.caches ?? [];
  return uses.length > 0 && uses.every(({ hit }) => hit === "exact");
}
