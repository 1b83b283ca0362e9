// What a queue does about the verdicts of its lines: land, probe, blame or hold.
import { explain } from "../../host/errors.ts";
import type { Move } from "../../store/queue/submissions.ts";
import type { Candidate } from "../candidates/candidate.ts";
import type { Target } from "../candidates/target.ts";
import * as cards from "../submissions/failure.ts";
import { BEHIND_CLAIM, forCause } from "../submissions/waiting.ts";
import { holdForApproval } from "./approval.ts";
import { freeToLand, needsNoRun, runAgain } from "./crossing.ts";
import { type Action, riskAfterBlame } from "./schedule.ts";
import { beginSifting, endSifting } from "./sift.ts";
import { type Attempt, findingKey, type Line, type Tip } from "./state.ts";
import { dropAttempts, endMembers, idsOf, type Step, updateMember, withEntry } from "./step.ts";
import { actionsOf, failuresOf, onTarget, targetsPolicy } from "./verdicts.ts";

/** Runs a check on a commit that the target has been at. */
export function probe({ state, effects }: Step, target: Target, check: string, id: number): void {
  const [{ tip }, key] = [state, findingKey(target, check)];
  const finding = tip?.findings.get(key);
  if (!tip || target.policy.kind !== "valid" || finding?.probe) return;
  const run = ++state.sequence;
  state.tip = { ...tip, findings: withEntry(tip.findings, key, { ...finding, at: target.tip, check, probe: run }) };
  effects.push({ kind: "probe", run, id, target, policy: target.policy.policy, check });
}

/** The first failed check most often settles it, so the others are asked about only when it has not. */
function probeFailures(step: Step, tip: Tip, attempt: Attempt): void {
  const failed = failuresOf(attempt).map(({ check }) => check);
  const untried = failed.filter((check) => onTarget(step.state, tip, attempt, check) === "untried");
  for (const check of untried[0] === failed[0] ? untried.slice(0, 1) : untried)
    probe(step, attempt.ground, check, attempt.candidate.submission.id);
}

/** Why a submission gets no verdict: the target is red, or the host failed. */
function withoutVerdict(tip: Tip, state: "held" | "error", attempt: Attempt): Move {
  const found = failuresOf(attempt).map(({ check }) => tip.findings.get(findingKey(attempt.ground, check))?.outcome);
  const cause = found.find((each) => each?.kind !== "failed") ?? found[0] ?? attempt.judgement?.outcome;
  const error = cause && "error" in cause ? cause.error : explain("The run gave no outcome.");
  const failure = cause?.kind === "failed" ? cards.targetRed(tip.target, cause) : cards.fromError(error);
  const redAt = cause?.kind === "failed" ? tip.target.tip : undefined;
  return { state, failure: cards.fitFailure(failure), trialId: attempt.judgement?.trial?.id, redAt };
}

function blame(step: Step, tip: Tip, candidate: Candidate, attempt: Attempt): void {
  const [{ state, effects }, { id }] = [step, candidate.submission];
  const [failures, policy, { trialId, ground }] = [failuresOf(attempt), targetsPolicy(attempt), attempt];
  const failed = failures.find(({ check }) => onTarget(state, tip, attempt, check) === "passed") as cards.FailedStep;
  updateMember(step, id, { isBlamed: true });
  state.risk = riskAfterBlame(state.risk, state.lines.length);
  const move: Move = { state: "testing", trialId, waiting: forCause(failures) };
  state.shown = withEntry(state.shown, id, move);
  effects.push({ kind: "move", id, move });
  effects.push({ kind: "explain", target: ground, candidate, step: { ...failed, failures }, policy, trialId });
}

/** Lands a pass on the tip as it is, or else has all that are free to land proved on it together. */
function land({ state, effects }: Step, { target }: Tip, passed: readonly (readonly [Line, Candidate])[]): void {
  for (const [line, candidate] of passed) {
    const { judgement, isBehind } = state.attempts.get(candidate.submission.id) ?? {};
    if (!judgement || isBehind) continue;
    const others = line.candidates.filter((other) => other !== candidate && state.attempts.has(other.submission.id));
    effects.push({ kind: "land", target, candidate, judgement, others });
    state.busy = "landing";
    return;
  }
  const ids = passed.flatMap(([, candidate]) => idsOf(candidate));
  const members = ids.flatMap((id) => state.members.get(id) ?? []).sort((a, b) => a.place - b.place);
  effects.push({ kind: "prove", target, members });
  state.busy = "proving";
}

/** Returns the statuses that the verdicts give, or nothing when a member has changed and the lines must follow. */
export function actOnVerdicts(step: Step, tip: Tip): Map<number, Move> | undefined {
  const { state } = step;
  const [members, statuses, ready] = [state.members, new Map<number, Move>(), new Map<Line, Candidate>()];

  function carryOut(line: Line, { kind, id }: Action): void {
    const attempt = state.attempts.get(id);
    if (!attempt?.judgement) return;
    const candidate = line.candidates.find(({ submission }) => submission.id === id) as Candidate;
    if (kind === "land" && holdForApproval(step, candidate, attempt.judgement)) return;
    if (kind === "land" && attempt.isOutdated) runAgain(step, idsOf(candidate));
    else if (kind === "land") ready.set(line, candidate);
    // Only the tip can hold a submission, and what it failed on is the tip no more.
    else if (kind === "hold" && attempt.ground.tip !== tip.target.tip) runAgain(step, [id], true);
    else if (kind === "hold") statuses.set(id, withoutVerdict(tip, "held", attempt));
    else if (kind === "abandon") endMembers(step, [[id, withoutVerdict(tip, "error", attempt)]]);
    else if (kind === "probe") probeFailures(step, tip, attempt);
    else if (kind === "blame") blame(step, tip, candidate, attempt);
  }

  for (const line of state.lines) {
    if (endSifting(step, line)) continue;
    const [actions, last] = [actionsOf(state, tip, line, 0), line.candidates.at(-1)];
    if (!actions.some(({ kind }) => kind === "land") && beginSifting(step, line)) continue;
    const cancelled = new Set(actions.filter(({ kind }) => kind === "cancel").map(({ id }) => id));
    if (cancelled.size > 0) dropAttempts(step, (_, id) => cancelled.has(id));
    for (const action of actions) carryOut(line, action);
    if (last && needsNoRun(state, line)) ready.set(line, last);
  }
  if (state.members !== members) return undefined;
  const free = freeToLand(state, new Set(ready.keys()));
  if (free.length > 0)
    land(
      step,
      tip,
      free.map((line) => [line, ready.get(line) as Candidate]),
    );
  else
    for (const id of [...ready.values()].flatMap(idsOf)) statuses.set(id, { state: "queued", waiting: BEHIND_CLAIM });
  return statuses;
}
