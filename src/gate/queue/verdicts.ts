// What the trials so far say of each candidate, and of the tip.
import { type Policy, TOOLCHAIN } from "../../checks/policy/types.ts";
import type { Candidate } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import { type Action, decide, type Verdict } from "./schedule.ts";
import type { Attempt, QueueState, Tip } from "./state.ts";

type OnTarget = Extract<Verdict, { kind: "failed" }>["onTarget"];

export const redChecks = ({ findings }: Tip): string[] =>
  [...findings].filter(([, { outcome }]) => outcome?.kind === "failed").map(([check]) => check);

const usesNetwork = (policy: Policy, check: string): boolean =>
  (check === TOOLCHAIN ? policy.toolchain : policy.checks.find(({ name }) => name === check))?.network !== false;

/** The target's policy, if that gave the outcome. The target cannot be asked about one that only the submission has. */
export const targetsPolicy = ({ candidate, judgement }: Attempt): Policy | undefined =>
  judgement?.policy === candidate.oldPolicy ? candidate.oldPolicy : undefined;

/**
 * The host can break at any time, so a pass from before the submission was queued proves nothing, and for a step
 * with the network neither does one from before the failure.
 */
function onTarget(tip: Tip, policy: Policy, check: string, queuedAt: number, failedAt: number): OnTarget {
  const { probe, outcome = { kind: "passed" }, endedAt = tip.passedAt } = tip.findings.get(check) ?? {};
  if (probe) return "running";
  if (outcome.kind === "failed") return "failed";
  if (outcome.kind !== "passed") return endedAt < failedAt ? "untried" : "faulted";
  return endedAt < (usesNetwork(policy, check) ? failedAt : queuedAt) ? "untried" : "passed";
}

const [UNTRIED, RUNNING]: readonly [Verdict, Verdict] = [{ kind: "untried" }, { kind: "running" }];

function verdictOf(state: QueueState, tip: Tip, { submission: { id } }: Candidate): Verdict {
  const attempt = state.attempts.get(id);
  if (!attempt?.judgement) return attempt ? RUNNING : UNTRIED;
  const { outcome } = attempt.judgement;
  if (outcome.kind !== "failed") return { kind: outcome.kind === "passed" ? "passed" : "faulted" };
  const policy = targetsPolicy(attempt);
  const [queuedAt = 0, failedAt = 0] = [state.members.get(id)?.queuedAt, attempt.endedAt];
  return { kind: "failed", onTarget: policy ? onTarget(tip, policy, outcome.check, queuedAt, failedAt) : "passed" };
}

/** What the schedule's rules ask for, given so many free slots. */
export function actionsOf(state: QueueState, tip: Tip, free: number): Action[] {
  const { shape, candidates } = state.line;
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
