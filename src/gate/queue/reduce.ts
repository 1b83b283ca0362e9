// The queue: `reduce` takes a state and an event to the next state and its effects. It does no I/O and reads no clock.
// This file notes what each event says. advance.ts then decides what follows, by the rules of lanes.ts and schedule.ts.
import type { Move } from "../../store/queue/submissions.ts";
import { probe } from "./act.ts";
import { advance, startable } from "./advance.ts";
import { holdForApproval } from "./approval.ts";
import { crossLines, runAgain } from "./crossing.ts";
import type { Effect, Event } from "./events.ts";
import { inOrder } from "./order.ts";
import { riskAfterLanding } from "./schedule.ts";
import { type Attempt, awaitsRegeneration, type Formed, isResting, type Member, type QueueState } from "./state.ts";
import {
  dropAttempts,
  endMembers,
  enterTip,
  idsOf,
  removeMembers,
  type Step,
  startAfresh,
  updateMember,
  updateMembers,
  withEntry,
} from "./step.ts";
import { provesTip, redChecks } from "./verdicts.ts";

type Handlers = { readonly [Kind in Event["kind"]]: (step: Step, event: Extract<Event, { kind: Kind }>) => void };

/** A result for a run that was cancelled meanwhile finds another attempt, or none. */
function updateAttempt(step: Step, { id, run }: { id: number; run: number }, fields: Partial<Attempt>): void {
  const { state } = step;
  const attempt = state.attempts.get(id);
  if (attempt?.run !== run) return;
  if (step.ownAttempts !== state.attempts) step.ownAttempts = new Map(state.attempts);
  state.attempts = step.ownAttempts.set(id, { ...attempt, ...fields });
}

const HANDLERS: Handlers = {
  listed(step, { open, messages, isPaused, slots }) {
    const { state, effects } = step;
    const before = state.members;
    const members = new Map<number, Member>();
    for (const { submission, parents } of open) {
      const known = before.get(submission.id);
      // A new submission is judged on the canonical's tip of now.
      if (!known) Object.assign(state, { mustLook: true, mustPredict: true });
      const isSame = known?.submission === submission && known.parents === parents;
      const solo = submission.lineage.landsAlone && { isSolo: true };
      members.set(
        submission.id,
        isSame ? known : { queuedAt: state.sequence, place: 0, ...known, ...solo, submission, parents },
      );
    }
    state.members = inOrder(state, members);
    for (const [id, { isBlamed }] of before)
      if (isBlamed && !state.members.has(id)) effects.push({ kind: "stop-explaining", id });
    const shown = new Map<number, Move>();
    for (const { submission } of open) {
      const { id, state: stored, trialId, failure, waiting, lane } = submission;
      if (stored !== "queued" || waiting || lane) shown.set(id, { state: stored, trialId, failure, waiting, lane });
    }
    Object.assign(state, { shown, isPaused, slots });
    for (const { kind, submissionId } of messages) {
      state.mustLook = true;
      if (kind === "resume") startAfresh(step, undefined);
      for (const [id, { forge }] of state.members)
        if (forge === "resting" && (submissionId ?? id) === id) updateMember(step, id, { forge: undefined });
    }
  },

  looked(step, { target, isOneByOne }) {
    Object.assign(step.state, { busy: undefined, fault: undefined, isOneByOne });
    if (target.tip !== step.state.tip?.target.tip) startAfresh(step, { target, passedAt: 0 });
  },

  predicted(step, { touches }) {
    step.state.busy = undefined;
    updateMembers(step, [...touches.keys()], ({ submission }) => ({ touch: touches.get(submission.id) }));
  },

  formed({ state }, { chains }) {
    state.busy = undefined;
    if (!state.tip) return;
    const [alone, behind] = [new Map(state.tip.alone), new Map(state.tip.behind)];
    for (let { onto, results } of chains) {
      for (const { id, parents, result } of results) {
        (onto ? behind : alone).set(id, { onto, parents, result });
        if (result.kind === "candidate") onto = result;
      }
    }
    state.tip = { ...state.tip, alone, behind };
  },

  regenerated({ state }) {
    const others = (formed: ReadonlyMap<number, Formed>) =>
      new Map([...formed].filter(([, { result }]) => !awaitsRegeneration(result)));
    if (state.tip) state.tip = { ...state.tip, alone: others(state.tip.alone), behind: others(state.tip.behind) };
  },

  granted({ state, effects }, { slots, free }) {
    const [starting, attempts] = [startable(state, free, slots), new Map(state.attempts)];
    const places = new Map(
      state.lines.flatMap((line) => line.candidates.map(({ submission }, index) => [submission.id, { line, index }])),
    );
    for (const id of starting) {
      const { line, index = 0 } = places.get(id) ?? {};
      const [run, candidate] = [++state.sequence, line?.candidates[index]];
      if (!line || !candidate) continue;
      const { target, lane, isOutdated } = line;
      const only = lane.isSifting ? state.members.get(id)?.suspectOf : undefined;
      const [size, isBehind] = [candidate.parent ? index + 1 : 1, target.tip !== state.tip?.target.tip];
      attempts.set(id, { run, candidate, ground: target, size, only, isBehind, isOutdated });
      effects.push({ kind: "judge", run, target, candidate, only });
    }
    state.attempts = attempts;
  },

  displaced: (step, { run }) => dropAttempts(step, (attempt) => attempt.run === run),

  recorded: (step, event) => updateAttempt(step, event, { trialId: event.trialId }),

  judged(step, event) {
    const [{ state }, { id, run, judgement }] = [step, event];
    const attempt = state.attempts.get(id);
    updateAttempt(step, event, { judgement, endedAt: state.sequence });
    if (attempt?.run !== run || judgement.outcome.kind !== "failed") return;
    // Nobody waits for the search for a culprit.
    const claiming = idsOf(attempt.candidate).filter((each) => state.members.get(each)?.claim);
    updateMembers(step, claiming, () => ({ claim: undefined }));
  },

  probed(step, { run, judgement: { outcome } }) {
    const { state } = step;
    const { tip } = state;
    const [key, before] = [...(tip?.findings ?? [])].find(([, finding]) => finding.probe === run) ?? [];
    if (!tip || !key || !before) return;
    const finding = { ...before, probe: undefined, outcome, endedAt: state.sequence };
    state.tip = { ...tip, findings: withEntry(tip.findings, key, finding) };
    if (before.outcome?.kind === "failed" && outcome.kind === "passed")
      dropAttempts(step, ({ judgement }) => judgement?.outcome.kind === "failed");
  },

  /** A proof is dropped when the queue has changed meanwhile. What still may land is then proved again. */
  proved(step, { ids, proof }) {
    const { state, effects } = step;
    const isAsProved = (id: number): boolean => {
      const submission = state.members.get(id)?.submission;
      return submission?.awaiting === null && !submission.lineage.replacedBy;
    };
    state.busy = undefined;
    if (!state.tip || isResting(state) || !ids.every(isAsProved)) return;
    if (!proof) return runAgain(step, ids, true);
    if (holdForApproval(step, proof.candidate, proof.judgement)) return;
    effects.push({ kind: "land", target: state.tip.target, ...proof, others: [] });
    state.busy = "landing";
  },

  explained: (step, { id, move }) => endMembers(step, [[id, move]]),

  /** Longer candidates keep their trees, so their trials stand. If a check reads the base, a failure is as stale as a pass. */
  landed(step, { candidate, target, readingBase }) {
    const { state } = step;
    const ids = idsOf(candidate);
    const attempt = state.attempts.get(candidate.submission.id);
    const tested = attempt?.candidate.tree === candidate.tree && !attempt.isBehind ? attempt : undefined;
    const { judgement, endedAt = 0 } = tested ?? {};
    const stale = new Set([...ids, ...readingBase]);
    const isAllStale = state.lines.some(({ shape }) => shape === "alone") || candidate.newPolicy !== undefined;
    crossLines(step, target, new Set(ids), tested);
    dropAttempts(
      step,
      ({ candidate: other }, id) => isAllStale || stale.has(id) || !other.oldPolicy || !!other.newPolicy,
    );
    removeMembers(step, ids);
    enterTip(step, { target, passedAt: judgement && provesTip(target, judgement) ? endedAt : 0 });
    Object.assign(state, { busy: undefined, risk: riskAfterLanding(state.risk, ids.length, state.lines.length) });
  },

  overtaken: ({ state }) => void Object.assign(state, { busy: undefined, mustLook: true }),

  /** The canonical may object to one submission of a batch, so each is then pushed on its own. */
  refused(step, { candidate, failure }) {
    step.state.busy = undefined;
    if (candidate.parent) for (const id of idsOf(candidate)) updateMember(step, id, { isSolo: true });
    else endMembers(step, [[candidate.submission.id, { state: "error", failure }]]);
  },

  faulted: ({ state }, { failure }) => void Object.assign(state, { busy: undefined, fault: failure }),

  asked(step, { id, isSettled }) {
    updateMember(step, id, { forge: isSettled ? undefined : "resting" });
    if (!isSettled) step.effects.push({ kind: "ask-later", id });
  },

  due(step, { id }) {
    if (step.state.members.get(id)?.forge === "resting") updateMember(step, id, { forge: undefined });
  },

  rang(step, { timer }) {
    const { state } = step;
    state.timers = { ...state.timers, [timer]: { rung: state.timers[timer].rung + 1, isSet: false } };
    const [id] = state.members.keys();
    if (timer === "look") state.mustLook = true;
    else if (id && state.tip) for (const check of redChecks(state.tip)) probe(step, state.tip.target, check, id);
  },
};

/** Events that come together are all noted before anything is decided. `granted` must come first or alone. */
export function reduce(state: QueueState, ...events: readonly Event[]): { state: QueueState; effects: Effect[] } {
  const step: Step = { state: { ...state }, effects: [] };
  for (const event of events) {
    step.state.sequence++;
    (HANDLERS[event.kind] as (step: Step, event: Event) => void)(step, event);
  }
  advance(step);
  return step;
}
