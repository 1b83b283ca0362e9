// The world around the real reducer, with no git and no clock: a store, a target and slots. It carries out the effects,
// and notes each one that breaks an invariant. Its user changes the store, ends the `runs`, and then calls `flush`.
import { startable } from "../src/gate/queue/advance.ts";
import { isWide } from "../src/gate/queue/lanes.ts";
import { reduce } from "../src/gate/queue/reduce.ts";
import { EMPTY_QUEUE } from "../src/gate/queue/state.ts";
import { idsOf } from "../src/gate/queue/step.ts";
import { awaitsApproval } from "../src/store/queue/submissions.ts";
import { emptyTree, grow, simulatedPasses, simulatedSlots } from "./simulated-checks.ts";

/**
 * - `touches(id)` has the checks that a submission does touch, and `predicts(id)` what the queue is told of that.
 * - `conflictOf(tree, id)` names a submission in the tree that `id` conflicts with.
 * - The submissions in `guarded` need approval.
 * - With `explains`, a culprit takes one more run.
 */
export function simulatedGate({ slots, breaks, onStart, onEnd, checks = ["test"], touches, predicts, ...options }) {
  const { explains = false, isOneByOne = false, guarded = [], conflictOf = () => undefined } = options;
  const policy = { checks: checks.map((name) => ({ name, network: false, needs: [] })), caches: [] };
  const [root, passes, machine] = [emptyTree(), simulatedPasses(checks, touches), simulatedSlots(slots, onStart)];
  const gate = { state: EMPTY_QUEUE, store: new Map(), tip: root, isPaused: false, runs: machine.runs, violations: [] };
  const [inbox, timers, names] = [[], new Set(), new Map()];
  let [isStale, messages, proofs] = [true, [], 0];
  const expectThat = (holds, what) => holds || gate.violations.push(what);

  function targetNow() {
    if (!names.has(gate.tip)) names.set(gate.tip, `tip ${names.size}`);
    return { branch: "main", tip: names.get(gate.tip), tree: gate.tip, policy: { kind: "valid", policy } };
  }

  function end(ids, how) {
    for (const id of ids) gate.store.delete(id);
    onEnd(ids, how);
  }

  function judgementOf(tree, id, only, hasReuse) {
    const failing = only ? tree.failing.filter((check) => only.includes(check)) : tree.failing;
    const failures = failing.map((check) => ({ check, summary: "It fails." }));
    const outcome = failures.length > 0 ? { kind: "failed", ...failures[0], failures } : { kind: "passed" };
    return { outcome, policy, hasReuse, trial: { id, tree, only, caches: [] } };
  }

  function formChain(target, { onto, members }) {
    const results = [];
    let parent = onto;
    for (const { submission, parents } of members) {
      const [{ id }, below] = [submission, parent?.tree ?? target.tree];
      const other = conflictOf(below, id);
      const waiting = { code: "conflict", message: `It conflicts with ${other}.` };
      const paths = guarded.includes(id) ? ["guarded"] : undefined;
      const result = other
        ? { kind: "obstacle", move: { state: "conflict" }, waiting }
        : { kind: "candidate", parent, submission, tree: grow(below, id, breaks), oldPolicy: policy, guarded: paths };
      results.push({ id, parents, result });
      if (other) break;
      parent = result;
    }
    return { onto, results };
  }

  const carryOut = {
    look: () => inbox.push({ kind: "looked", target: targetNow(), isOneByOne }),
    predict({ submissions }) {
      const predicted = new Map();
      for (const { id } of predicts ? submissions : []) {
        const touch = predicts(id);
        if (touch)
          predicted.set(id, { ties: [], follows: [], ...touch, isWide: isWide(touch.checks.length, checks.length) });
      }
      inbox.push({ kind: "predicted", touches: predicted });
    },
    form: ({ target, chains }) =>
      inbox.push({ kind: "formed", chains: chains.map((chain) => formChain(target, chain)) }),
    judge({ run, only, candidate: { submission, tree } }) {
      expectThat(machine.free() > 0, "started a run with no slot");
      const [{ id }, due] = [submission, passes.due(tree, only)];
      inbox.push({ kind: "recorded", id, run, trialId: run });
      machine.add(run, {
        ...{ tree, due, purpose: "candidate", isGranted: true },
        onRun: (check) => passes.record(tree, check),
        onEnd: () =>
          inbox.push({ kind: "judged", id, run, judgement: judgementOf(tree, run, only, due.length < checks.length) }),
      });
    },
    prove({ target, members }) {
      const { result: candidate } = formChain(target, { members }).results.at(-1);
      const stands = candidate.kind === "candidate" && passes.due(candidate.tree).length === 0;
      const proof = stands
        ? { candidate, judgement: judgementOf(candidate.tree, -++proofs, undefined, true) }
        : undefined;
      inbox.push({ kind: "proved", ids: members.map(({ submission }) => submission.id), proof });
    },
    probe({ run, target: { tree }, check }) {
      const onEnd = () => inbox.push({ kind: "probed", run, judgement: judgementOf(tree, run, [check]) });
      machine.add(run, { tree, due: [check], purpose: "target", onEnd });
    },
    explain({ target, candidate: { submission, parent }, step: { check } }) {
      const { id } = submission;
      const tree = grow(target.tree, id, breaks);
      expectThat(!parent && !target.tree.failing.includes(check) && tree.failing.includes(check), `blamed ${id}`);
      const onEnd = () => inbox.push({ kind: "explained", id, move: { state: "failed" } });
      machine.add(`blame ${id}`, { tree, due: explains ? [check] : [], purpose: "clash", onEnd });
    },
    cancel: ({ run }) => machine.cancel(run),
    "stop-explaining": ({ id }) => machine.cancel(`blame ${id}`),
    land({ target, candidate, judgement: { outcome, trial } }) {
      const [{ tree }, ids] = [candidate, idsOf(candidate)];
      const hasPassed = outcome.kind === "passed" && trial.tree === tree && !trial.only && tree.failing.length === 0;
      expectThat(hasPassed, `landed ${candidate.submission.id} without a pass`);
      expectThat(ids.reduce((below) => below.parent, tree) === target.tree, "landed on another tip");
      expectThat(!ids.some((id) => guarded.includes(id) && gate.store.get(id)?.approval === null), "landed unapproved");
      expectThat(!gate.isPaused, "landed while paused");
      expectThat(!isOneByOne || ids.length === 1, "gave the forge a batch");
      if (gate.tip !== target.tree || !ids.every((id) => gate.store.has(id))) return inbox.push({ kind: "overtaken" });
      // What could have grown from the old tip is out of reach.
      gate.tip.next.clear();
      gate.tip = tree;
      end(ids, "landed");
      // As the driver does, it reads the store before it reports.
      isStale = true;
      return inbox.push({ kind: "landed", candidate, target: targetNow(), readingBase: [] });
    },
    move({ id, move: { state, trialId, failure = null, waiting = null, lane = null } }) {
      const row = gate.store.get(id);
      if (state === "held" && failure.code !== "needs_approval")
        expectThat(gate.state.tip.target.tree.failing.length > 0, `held ${id} on a green target`);
      if (!row) return;
      // The dispatcher sees that it has left the queue.
      if (failure?.code === "needs_approval") isStale = true;
      if (["failed", "conflict", "error"].includes(state)) end([id], state === "failed" ? "blamed" : state);
      else gate.store.set(id, { ...row, state, trialId: trialId ?? row.trialId, failure, waiting, lane });
    },
    "set-timer": ({ timer }) => timers.add(timer),
    "clear-timer": ({ timer }) => timers.delete(timer),
  };

  function send(...events) {
    const { state, effects } = reduce(gate.state, ...events);
    gate.state = state;
    for (const effect of effects) carryOut[effect.kind](effect);
  }

  function list() {
    const open = [...gate.store.values()]
      .filter((row) => !awaitsApproval(row))
      .sort((a, b) => a.id - b.id)
      .map((submission) => ({ submission, parents: "" }));
    const event = { kind: "listed", open, messages, isPaused: gate.isPaused, slots };
    [isStale, messages] = [false, []];
    send(event);
  }

  /** Delivers up to so many events, or with `isTogether` lots of them, and gives out the slots when none is left. */
  function flush(most = Number.POSITIVE_INFINITY) {
    for (let [left, sent] = [most, 0]; left > 0; left--) {
      if (++sent > 2000) throw new Error("The queue goes round in circles.");
      if (isStale) list();
      else if (inbox.length > 0) send(...inbox.splice(0, options.isTogether ? inbox.length : 1));
      else {
        const free = machine.free();
        const granted = machine.fill(free > 0 ? startable(gate.state, free).length : 0);
        if (granted === 0 && machine.free() === free) break;
        if (granted > 0) send({ kind: "granted", slots: granted, free: machine.free() });
        if (machine.free() === 0 && inbox.length === 0) break;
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
  const undecided = { priority: "normal", approval: null, workspaceId: null };
  return Object.assign(gate, {
    flush,
    submit: changing((id, fields) => gate.store.set(id, { ...row, ...undecided, id, item: id, head: "", ...fields })),
    prioritize: changing((id, priority) => gate.store.set(id, { ...gate.store.get(id), priority })),
    approve: changing((id) => {
      const before = gate.store.get(id);
      gate.store.set(id, {
        ...before,
        ...(awaitsApproval(before) && { state: "queued", failure: null }),
        approval: {},
      });
    }),
    displace: (run) => inbox.push({ kind: "displaced", run }),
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
