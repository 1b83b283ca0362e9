// What a queue does next, whatever the event was: look, form, then act on the verdicts.

import { explain } from "../../host/errors.ts";
import { HOUR, MINUTE, SECOND } from "../../host/values/duration.ts";
import { type Failure, isOpen, type Move } from "../../store/queue/submissions.ts";
import type { Candidate } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import * as cards from "../submissions/failure.ts";
import { lineUp, unchangedSince } from "./line-up.ts";
import { riskAfterBlame } from "./schedule.ts";
import { type Attempt, isResting, type Line, type QueueState, type Timer, type Tip } from "./state.ts";
import { runningTrials, statusesOf } from "./statuses.ts";
import { dropAttempts, endMembers, resetTimer, type Step, show, startAfresh, updateMember, withEntry } from "./step.ts";
import { actionsOf, redChecks, targetsPolicy } from "./verdicts.ts";

/** The first delay, which doubles each time, and the longest. */
const DELAYS: Readonly<Record<Timer, readonly [number, number]>> = {
  look: [SECOND, MINUTE],
  recheck: [30 * SECOND, HOUR],
};

function setTimer({ state, effects }: Step, timer: Timer): void {
  const [{ rung, isSet }, [first, longest]] = [state.timers[timer], DELAYS[timer]];
  if (isSet) return;
  effects.push({ kind: "set-timer", timer, ms: Math.min(first * 2 ** rung, longest) });
  state.timers = { ...state.timers, [timer]: { rung, isSet: true } };
}

/** Runs a check on the tip. `isAlone` leaves out the checks before it. */
export function probe({ state, effects }: Step, check: string, id: number, isAlone = false): void {
  const { tip } = state;
  const finding = tip?.findings.get(check);
  if (tip?.target.policy.kind !== "valid" || finding?.probe) return;
  const { policy: whole } = tip.target.policy;
  const policy = isAlone ? { ...whole, checks: whole.checks.filter(({ name }) => name === check) } : whole;
  const run = ++state.sequence;
  state.tip = { ...tip, findings: withEntry(tip.findings, check, { ...finding, probe: { run, id, isAlone } }) };
  effects.push({ kind: "probe", run, id, target: tip.target, policy, check });
}

/** While paused, runs that are under way go on, but nothing starts or lands. */
function rest(step: Step): void {
  const { state } = step;
  state.mustLook = true;
  resetTimer(step, "look");
  resetTimer(step, "recheck");
  if (state.members.size === 0) startAfresh(step, undefined);
  dropAttempts(step, (_, id) => !state.members.has(id));
  const trials = runningTrials(state);
  show(step, new Map([...state.shown].filter(([id, status]) => status.state !== "testing" || trials.has(id))));
}

function holdAll(step: Step, failure: Failure): void {
  const { members, shown } = step.state;
  const blamed = [...shown].filter(([id]) => members.get(id)?.isBlamed);
  const others = [...members].filter(([, { isBlamed }]) => !isBlamed).map(([id]) => id);
  if (failure.code === "unknown_target")
    endMembers(
      step,
      others.map((id) => [id, { state: "error", failure }]),
    );
  else show(step, new Map([...blamed, ...others.map((id) => [id, { state: "held", failure }] as const)]));
  setTimer(step, "look");
}

/** An attempt stands for as long as its submission's candidate has the same tree, and no commits that it did not see. */
function takeLine(step: Step, line: Line): void {
  const { state } = step;
  const isSame =
    line.candidates.length >= state.line.candidates.length &&
    state.line.candidates.every((candidate, index) => candidate === line.candidates[index]);
  if (!isSame) {
    const unchanged = unchangedSince(state.line, line);
    dropAttempts(step, ({ candidate }, id) => unchanged.get(id)?.tree !== candidate.tree);
  }
  endMembers(
    step,
    [...line.obstacles].filter(([, move]) => !isOpen(move.state)),
  );
  state.line = { ...line, obstacles: new Map([...line.obstacles].filter(([, move]) => isOpen(move.state))) };
}

/** Why a submission gets no verdict: the target is red, or the host failed. */
function withoutVerdict(tip: Tip, state: "held" | "error", { outcome, trial }: Judgement): Move {
  const cause = outcome.kind === "failed" ? tip.findings.get(outcome.check)?.outcome : outcome;
  const error = cause && "error" in cause ? cause.error : explain("The run gave no outcome.");
  const failure = cause?.kind === "failed" ? cards.targetRed(tip.target, cause) : cards.fromError(error);
  return { state, failure: cards.fitFailure(failure), trialId: trial?.id };
}

function blame(step: Step, { target }: Tip, candidate: Candidate, attempt: Attempt, failed: cards.FailedStep): void {
  updateMember(step, candidate.submission.id, { isBlamed: true });
  step.state.risk = riskAfterBlame(step.state.risk);
  const [policy, { trialId }] = [targetsPolicy(attempt), attempt];
  step.effects.push({ kind: "explain", target, candidate, step: failed, policy, trialId });
}

/** Returns the statuses of those that are held, or nothing when a member has left the line. */
function actOnVerdicts(step: Step, tip: Tip): Map<number, Move> | undefined {
  const { state, effects } = step;
  const { candidates } = state.line;
  const [members, held] = [state.members, new Map<number, Move>()];
  const actions = actionsOf(state, tip, 0);
  const cancelled = new Set(actions.filter(({ kind }) => kind === "cancel").map(({ id }) => id));
  if (cancelled.size > 0) dropAttempts(step, (_, id) => cancelled.has(id));
  for (const { kind, id } of actions) {
    const attempt = state.attempts.get(id);
    if (!attempt?.judgement) continue;
    const { judgement } = attempt;
    const candidate = candidates.find(({ submission }) => submission.id === id) as Candidate;
    if (kind === "land") {
      const others = candidates.filter((other) => other !== candidate && state.attempts.has(other.submission.id));
      effects.push({ kind: "land", target: tip.target, candidate, judgement, others });
      state.busy = "landing";
    } else if (kind === "hold") held.set(id, withoutVerdict(tip, "held", judgement));
    else if (kind === "abandon") endMembers(step, [[id, withoutVerdict(tip, "error", judgement)]]);
    else if (judgement.outcome.kind !== "failed") continue;
    else if (kind === "probe") probe(step, judgement.outcome.check, id);
    else blame(step, tip, candidate, attempt, judgement.outcome);
  }
  return state.members === members ? held : undefined;
}

function askForge(step: Step): void {
  for (const [id, { submission, forge }] of step.state.members) {
    if (submission.awaiting === null || forge) continue;
    updateMember(step, id, { forge: "asking" });
    step.effects.push({ kind: "ask", submission });
  }
}

/** Forms the line, and once that is whole, acts on its verdicts. */
function work(step: Step, tip: Tip): void {
  const { state, effects } = step;
  const line = lineUp(state, tip);
  if ("members" in line) {
    state.busy = "forming";
    effects.push({ kind: "form", target: tip.target, ...line });
    return;
  }
  takeLine(step, line);
  const held = actOnVerdicts(step, tip);
  if (!held || isResting(state)) advance(step);
  else if (!state.busy) {
    askForge(step);
    show(step, statusesOf(state, held));
    // While anything is held, it looks whether the target has moved, and more rarely whether it is still red.
    const isRed = redChecks(tip).length > 0;
    if (isRed || [...line.obstacles.values()].some((move) => move.state === "held")) setTimer(step, "look");
    if (isRed) setTimer(step, "recheck");
  }
}

export function advance(step: Step): void {
  const { state, effects } = step;
  if (state.busy) return;
  if (isResting(state)) rest(step);
  else if (state.mustLook) {
    Object.assign(state, { mustLook: false, busy: "looking" });
    effects.push({ kind: "look" });
  } else if (state.fault) holdAll(step, state.fault);
  else if (state.tip) work(step, state.tip);
}

/** The candidates that would start, given so many free slots. Runs start only when nothing else is left to do. */
export function startable(state: QueueState, free: number): number[] {
  const { tip, busy, mustLook, fault } = state;
  if (!tip || busy || mustLook || fault || isResting(state)) return [];
  return actionsOf(state, tip, free).flatMap(({ kind, id }) => (kind === "start" ? [id] : []));
}
