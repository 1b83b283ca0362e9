// The world around the real reducer, with no git and no clock: a store, a target and slots. It carries out the effects,
// and notes each one that breaks an invariant. Its user changes the store, ends the `runs`, and then calls `flush`.
import { startable } from "../src/gate/queue/advance.ts";
import { reduce } from "../src/gate/queue/reduce.ts";
import { EMPTY_QUEUE } from "../src/gate/queue/state.ts";

const POLICY = { checks: [{ name: "test", network: false }], caches: [] };
const FAILED = { kind: "failed", check: "test", summary: "It fails." };

/** Trees are equal when they are one object. `breaks(tree)` says whether its last submission makes it fail. */
function grow(parent, id, breaks) {
  if (!parent.next.has(id)) {
    const tree = { parent, id, next: new Map() };
    tree.fails = parent.fails || breaks(tree);
    parent.next.set(id, tree);
  }
  return parent.next.get(id);
}

export const membersOf = (tree) => (tree.parent ? [...membersOf(tree.parent), tree.id] : []);

/** With `explains`, a culprit takes one more run. `conflictOf(tree, id)` names a submission in the tree that `id` conflicts with. */
export function simulatedGate({ slots, breaks, onStart, onEnd, explains = false, conflictOf = () => undefined }) {
  const root = { fails: false, next: new Map() };
  const gate = { state: EMPTY_QUEUE, store: new Map(), tip: root, isPaused: false, runs: new Set(), violations: [] };
  const [inbox, followUps, byRun, timers, names] = [[], [], new Map(), new Set(), new Map()];
  let [isStale, messages] = [true, []];
  const expectThat = (holds, what) => holds || gate.violations.push(what);

  function targetNow() {
    if (!names.has(gate.tip)) names.set(gate.tip, `tip ${names.size}`);
    return { branch: "main", tip: names.get(gate.tip), tree: gate.tip, policy: { kind: "valid", policy: POLICY } };
  }

  /** Takes a slot until the run's `finish` is called. */
  function occupy(key, report) {
    expectThat(gate.runs.size < slots, "started a run with no slot");
    const run = { finish: () => gate.runs.delete(run) && byRun.delete(key) && inbox.push(report()) };
    gate.runs.add(run);
    byRun.set(key, run);
    onStart(run);
  }

  function cancel(key) {
    gate.runs.delete(byRun.get(key));
    byRun.delete(key);
    const index = followUps.findIndex(([other]) => other === key);
    if (index >= 0) followUps.splice(index, 1);
  }

  function end(ids, how) {
    for (const id of ids) gate.store.delete(id);
    onEnd(ids, how);
  }

  const judgementOf = (tree, run) => ({
    outcome: tree.fails ? FAILED : { kind: "passed" },
    policy: POLICY,
    trial: { id: run, tree, caches: [] },
  });

  const carryOut = {
    look: () => inbox.push({ kind: "looked", target: targetNow(), isOneByOne: false }),
    form({ target, onto, members }) {
      const results = [];
      let parent = onto;
      for (const { submission, parents } of members) {
        const [{ id }, below] = [submission, parent?.tree ?? target.tree];
        const other = conflictOf(below, id);
        const waiting = { code: "conflict", message: `It conflicts with ${other}.` };
        const result = other
          ? { kind: "obstacle", move: { state: "conflict" }, waiting }
          : { kind: "candidate", parent, submission, tree: grow(below, id, breaks), oldPolicy: POLICY };
        results.push({ id, parents, result });
        if (other) break;
        parent = result;
      }
      inbox.push({ kind: "formed", onto, results });
    },
    judge({ run, candidate: { submission, tree } }) {
      occupy(run, () => ({ kind: "judged", id: submission.id, run, judgement: judgementOf(tree, run) }));
      inbox.push({ kind: "recorded", id: submission.id, run, trialId: run });
    },
    probe: ({ run, target, check }) =>
      followUps.push([run, () => ({ kind: "probed", check, run, judgement: judgementOf(target.tree, run) })]),
    explain({ target, candidate: { submission, parent, tree } }) {
      const { id } = submission;
      expectThat(!parent && !target.tree.fails && tree.fails && tree.parent === target.tree, `blamed ${id}`);
      const explained = { kind: "explained", id, move: { state: "failed" } };
      if (explains) followUps.push([`blame ${id}`, () => explained]);
      else inbox.push(explained);
    },
    cancel: ({ run }) => cancel(run),
    "stop-explaining": ({ id }) => cancel(`blame ${id}`),
    land({ target, candidate, judgement }) {
      const [{ tree }, ids] = [candidate, []];
      expectThat(!tree.fails && judgement.trial.tree === tree, `landed ${candidate.submission.id} without a pass`);
      for (let part = tree; part !== target.tree; part = part.parent) ids.push(part.id);
      expectThat(!gate.isPaused, "landed while paused");
      if (gate.tip !== target.tree || !ids.every((id) => gate.store.has(id))) return inbox.push({ kind: "overtaken" });
      // What could have grown from the old tip is out of reach.
      gate.tip.next.clear();
      gate.tip = tree;
      end(ids, "landed");
      return inbox.push({ kind: "landed", candidate, target: targetNow(), readingBase: [] });
    },
    move({ id, move: { state, trialId, failure = null, waiting = null } }) {
      const row = gate.store.get(id);
      if (state === "held") expectThat(gate.state.tip.target.tree.fails, `held ${id} on a green target`);
      if (!row) return;
      if (["failed", "conflict", "error"].includes(state)) end([id], state === "failed" ? "blamed" : state);
      else gate.store.set(id, { ...row, state, trialId: trialId ?? row.trialId, failure, waiting });
    },
    "set-timer": ({ timer }) => timers.add(timer),
    "clear-timer": ({ timer }) => timers.delete(timer),
  };

  function send(event) {
    const { state, effects } = reduce(gate.state, event);
    gate.state = state;
    for (const effect of effects) carryOut[effect.kind](effect);
  }

  function list() {
    const open = [...gate.store.values()].map((submission) => ({ submission, parents: "" }));
    const event = { kind: "listed", open, messages, isPaused: gate.isPaused, slots };
    [isStale, messages] = [false, []];
    send(event);
  }

  /** Delivers up to so many events, and gives out the slots when none is left. */
  function flush(most = Number.POSITIVE_INFINITY) {
    for (let left = most; left > 0; left--) {
      if (isStale) list();
      else if (inbox.length > 0) send(inbox.shift());
      else {
        while (followUps.length > 0 && gate.runs.size < slots) occupy(...followUps.shift());
        const free = slots - gate.runs.size;
        if (free === 0 || startable(gate.state, free).length === 0) break;
        send({ kind: "granted", slots: free });
      }
    }
    // The runner keeps no queue for a target that has no submissions.
    if (gate.store.size === 0 && !gate.state.busy) gate.state = { ...gate.state, risk: 0 };
  }

  const changing =
    (change) =>
    (...args) => {
      change(...args);
      isStale = true;
    };
  const row = { state: "queued", trialId: null, failure: null, waiting: null, awaiting: null, lineage: {} };
  return Object.assign(gate, {
    flush,
    submit: changing((id) => gate.store.set(id, { ...row, id })),
    withdraw: changing((id) => end([id], "withdrawn")),
    pause: changing(() => (gate.isPaused = true)),
    resume: changing(() => {
      gate.isPaused = false;
      messages.push({ kind: "resume", submissionId: null });
    }),
    /** Someone else sets the target to these commits. The queue learns of it when it looks, or loses a push. */
    push: (ids) => (gate.tip = ids.reduce((tree, id) => grow(tree, id, breaks), root)),
    ring: (timer) => timers.delete(timer) && inbox.push({ kind: "rang", timer }),
  });
}
