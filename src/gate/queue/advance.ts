// What a queue does next, whatever the event was: look, predict, form, then act on the verdicts.

import { HOUR, MINUTE, SECOND } from "../../host/values/duration.ts";
import { type Failure, isOpen } from "../../store/queue/submissions.ts";
import { actOnVerdicts } from "./act.ts";
import { shareAmongLanes, urgentIn } from "./crossing.ts";
import { sortIntoLanes } from "./lanes.ts";
import { linesOf, standingAttempts } from "./line-up.ts";
import { isResting, type Line, type QueueState, type Timer, type Tip } from "./state.ts";
import { runningTrials, statusesOf } from "./statuses.ts";
import { dropAttempts, endMembers, resetTimer, type Step, show, startAfresh, updateMember } from "./step.ts";
import { redChecks } from "./verdicts.ts";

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

function takeLines(step: Step, lines: readonly Line[]): void {
  const { state } = step;
  const standing = standingAttempts(state, lines);
  dropAttempts(step, (_, id) => !standing.has(id));
  endMembers(
    step,
    lines.flatMap(({ obstacles }) => [...obstacles]).filter(([, move]) => !isOpen(move.state)),
  );
  state.lines = lines;
}

function askForge(step: Step): void {
  for (const [id, { submission, forge }] of step.state.members) {
    if (submission.awaiting === null || forge) continue;
    updateMember(step, id, { forge: "asking" });
    step.effects.push({ kind: "ask", submission });
  }
}

/** Forms the lines, and once those are whole, acts on their verdicts. */
function work(step: Step, tip: Tip): void {
  const { state, effects } = step;
  const { lanes, waiting } = sortIntoLanes(state, tip);
  const { lines, missing } = linesOf(state, tip, lanes);
  if (missing.length > 0) {
    state.busy = "forming";
    effects.push({ kind: "form", target: tip.target, chains: missing });
    return;
  }
  const { members } = state;
  takeLines(step, lines);
  const decided = state.members === members && actOnVerdicts(step, tip);
  if (!decided) advance(step);
  else if (!state.busy) {
    askForge(step);
    show(step, statusesOf(state, decided, waiting));
    // While anything is held, it looks whether the target has moved, and more rarely whether it is still red.
    const isRed = redChecks(tip).length > 0;
    const isHeld = lines.some(({ obstacles }) => [...obstacles.values()].some((move) => move.state === "held"));
    if (isRed || isHeld) setTimer(step, "look");
    if (isRed) setTimer(step, "recheck");
  }
}

function predict({ state, effects }: Step, { target }: Tip): void {
  const submissions = [...state.members.values()].filter(({ touch }) => !touch).map(({ submission }) => submission);
  Object.assign(state, { mustPredict: false, busy: "predicting" });
  effects.push({ kind: "predict", target, submissions });
}

export function advance(step: Step): void {
  const { state, effects } = step;
  if (state.busy) return;
  if (isResting(state)) rest(step);
  else if (state.mustLook) {
    Object.assign(state, { mustLook: false, busy: "looking" });
    effects.push({ kind: "look" });
  } else if (state.fault) holdAll(step, state.fault);
  // A submission on its own has nobody to pass.
  else if (state.tip && state.mustPredict && state.members.size > 1 && !state.isOneByOne) predict(step, state.tip);
  else if (state.tip) work(step, state.tip);
}

/** The candidates that would start, given `most` of the `free` slots. Runs start only when nothing else is left to do. */
export function startable(state: QueueState, free: number, most = free): number[] {
  const { tip, busy, mustLook, fault } = state;
  if (!tip || busy || mustLook || fault || isResting(state)) return [];
  return shareAmongLanes(state, tip, free, most);
}

/** Whether the next run is for urgent work, of which none runs yet in its lane. */
export function needsSlotNow(state: QueueState): boolean {
  const isRunning = (id: number): boolean => state.attempts.has(id) && !state.attempts.get(id)?.judgement;
  const idle = state.lines.map((line) => urgentIn(state, line)).flatMap((ids) => (ids.some(isRunning) ? [] : ids));
  return idle.length > 0 && startable(state, 1).some((id) => idle.includes(id));
}

export const runsUrgently = (state: QueueState, id: number): boolean =>
  state.lines.some((line) => urgentIn(state, line).includes(id));
