// The queue: `reduce` takes a state and an event to the next state and its effects. It does no I/O and reads no clock.
// This file notes what each event says. advance.ts then decides what follows, by the rules of schedule.ts.
import { TOOLCHAIN } from "../../checks/policy/types.ts";
import type { Move } from "../../store/queue/submissions.ts";
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import { advance, probe, startable } from "./advance.ts";
import type { Effect, Event } from "./events.ts";
import { riskAfterLanding } from "./schedule.ts";
import type { Attempt, Member, QueueState } from "./state.ts";
import {
  dropAttempts,
  endMembers,
  enterTip,
  removeMembers,
  type Step,
  startAfresh,
  updateMember,
  withEntry,
} from "./step.ts";
import { provesTip, redChecks } from "./verdicts.ts";

type Handlers = { readonly [Kind in Event["kind"]]: (step: Step, event: Extract<Event, { kind: Kind }>) => void };

const idsOf = (candidate: Candidate): number[] => membersOfCandidate(candidate).map(({ submission }) => submission.id);

/** A result for a run that was cancelled meanwhile finds another attempt, or none. */
function updateAttempt({ state }: Step, { id, run }: { id: number; run: number }, fields: Partial<Attempt>): void {
  const attempt = state.attempts.get(id);
  if (attempt?.run === run) state.attempts = withEntry(state.attempts, id, { ...attempt, ...fields });
}

const HANDLERS: Handlers = {
  listed(step, { open, messages, isPaused, slots }) {
    const { state, effects } = step;
    const before = state.members;
    const last = open.at(-1)?.submission.id ?? 0;
    const members = open.map(({ submission, parents }): Member => {
      const known = before.get(submission.id);
      // A new submission is judged on the canonical's tip of now.
      if (!known) state.mustLook = true;
      const place = submission.awaiting === null ? (known?.place ?? submission.id) : last + 0.5;
      if (known?.submission === submission && known.parents === parents && known.place === place) return known;
      return { queuedAt: state.sequence, ...known, submission, parents, place };
    });
    state.members = new Map(members.sort((a, b) => a.place - b.place).map((member) => [member.submission.id, member]));
    for (const [id, { isBlamed }] of before)
      if (isBlamed && !state.members.has(id)) effects.push({ kind: "stop-explaining", id });
    const shown = new Map<number, Move>();
    for (const { submission } of open) {
      const { id, state: stored, trialId, failure, waiting } = submission;
      if (stored !== "queued" || waiting) shown.set(id, { state: stored, trialId, failure, waiting });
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

  formed({ state }, { onto: first, results }) {
    state.busy = undefined;
    if (!state.tip) return;
    const [alone, behind] = [new Map(state.tip.alone), new Map(state.tip.behind)];
    let onto = first;
    for (const { id, parents, result } of results) {
      (onto ? behind : alone).set(id, { onto, parents, result });
      if (result.kind === "candidate") onto = result;
    }
    state.tip = { ...state.tip, alone, behind };
  },

  granted({ state, effects }, { slots }) {
    const [starting, attempts] = [startable(state, slots), new Map(state.attempts)];
    const candidates = new Map(state.line.candidates.map((candidate) => [candidate.submission.id, candidate]));
    for (const id of starting) {
      const [run, candidate] = [++state.sequence, candidates.get(id)];
      if (!candidate || !state.tip) continue;
      attempts.set(id, { run, candidate });
      effects.push({ kind: "judge", run, target: state.tip.target, candidate });
    }
    state.attempts = attempts;
  },

  recorded: (step, event) => updateAttempt(step, event, { trialId: event.trialId }),

  judged: (step, event) => updateAttempt(step, event, { judgement: event.judgement, endedAt: step.state.sequence }),

  probed(step, { check, run, judgement: { outcome, policy } }) {
    const { state } = step;
    const { tip } = state;
    const { probe: asked, ...before } = tip?.findings.get(check) ?? {};
    if (!tip || asked?.run !== run) return;
    // An earlier check that is red hides this one, which may well pass.
    const isHidden =
      outcome.kind === "failed" &&
      !asked.isAlone &&
      ![check, TOOLCHAIN].includes(outcome.check) &&
      policy?.checks.some(({ name }) => name === check);
    const finding = isHidden ? before : { outcome, endedAt: state.sequence };
    state.tip = { ...tip, findings: withEntry(tip.findings, check, finding) };
    if (isHidden) probe(step, check, asked.id, true);
    else if (before.outcome?.kind === "failed" && outcome.kind === "passed")
      dropAttempts(step, ({ judgement }) => judgement?.outcome.kind === "failed");
  },

  explained: (step, { id, move }) => endMembers(step, [[id, move]]),

  /** Longer candidates keep their trees, so their trials stand. If a check reads the base, a failure is as stale as a pass. */
  landed(step, { candidate, target, readingBase }) {
    const { state } = step;
    const ids = idsOf(candidate);
    const { judgement, endedAt = 0 } = state.attempts.get(candidate.submission.id) ?? {};
    const stale = new Set([...ids, ...readingBase]);
    const isAllStale = state.line.shape === "alone" || candidate.newPolicy !== undefined;
    dropAttempts(
      step,
      ({ candidate: other }, id) => isAllStale || stale.has(id) || !other.oldPolicy || !!other.newPolicy,
    );
    removeMembers(step, ids);
    enterTip(step, { target, passedAt: judgement && provesTip(target, judgement) ? endedAt : 0 });
    Object.assign(state, { busy: undefined, risk: riskAfterLanding(state.risk, ids.length) });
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
    else if (id && state.tip) for (const check of redChecks(state.tip)) probe(step, check, id);
  },
};

export function reduce(state: QueueState, event: Event): { state: QueueState; effects: Effect[] } {
  const step: Step = { state: { ...state, sequence: state.sequence + 1 }, effects: [] };
  (HANDLERS[event.kind] as (step: Step, event: Event) => void)(step, event);
  advance(step);
  return step;
}
