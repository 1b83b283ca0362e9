import { PRIORITIES } from "../src/store/queue/submissions.ts";
import { membersOf } from "./simulated-checks.ts";
import { simulatedGate } from "./simulated-gate.ts";

const OUTSIDERS = 100;

/**
 * The checks of a scenario with lanes. `touched` has the checks of each submission, and `predicted` what the queue is
 * told instead, `null` for nothing. The nth group of `bad` breaks the nth check of `broken`, which all of it touches.
 */
function withLanes({ checks, touched, predicted = {}, broken = [], items = {} }, bad) {
  const brokenBy = (group) => broken[bad.indexOf(group)] ?? touched[group.at(-1)]?.[0] ?? checks[0];
  const touches = (id) => [
    ...new Set([...(touched[id] ?? []), ...bad.filter((group) => group.includes(id)).map(brokenBy)]),
  ];
  const predicts = (id) =>
    predicted[id] === null ? undefined : { checks: predicted[id] ?? touched[id] ?? [], ties: items[id] ?? [] };
  return { checks, touches, predicts, brokenBy };
}

/**
 * Drives the reducer through given events. A tree fails when it holds all of one of the `bad` groups, and the pairs in
 * `conflicts` do not merge. After an event, only `hurry` of the reducer's are delivered before the next. After the
 * last, runs end in order until nothing is left to do. `fields` has what else some submissions have, such as a priority.
 */
export function simulate({ queue: first, slots, bad = [], conflicts = [], events = [], drains = true, ...options }) {
  const { lanes, risk = 0, isOneByOne, guarded, fields = {} } = options;
  const log = { runs: 0, started: [], blamed: [], landed: [], ended: [] };
  const { brokenBy = () => "test", ...world } = lanes ? withLanes(lanes, bad) : {};
  const gate = simulatedGate({
    ...{ ...world, slots, isOneByOne, guarded, explains: options.explains },
    breaks(tree) {
      const members = membersOf(tree);
      return bad.filter((group) => group.every((id) => members.includes(id))).map(brokenBy);
    },
    conflictOf(tree, id) {
      const others = conflicts.flatMap((pair) => (pair.includes(id) ? pair : []));
      return others.find((other) => membersOf(tree).includes(other));
    },
    onStart: (run) => (log.runs = log.started.push(run)),
    onEnd(ids, how) {
      log.ended.push(...ids);
      log[how]?.push(...ids);
    },
  });
  gate.state = { ...gate.state, risk };
  let arrivals = 1000;

  const onPicked = (act) => (pick) => gate.store.size > 0 && act([...gate.store.keys()][pick % gate.store.size]);
  const happen = {
    finish: (pick) => [...gate.runs][pick % gate.runs.size]?.finish(),
    /** Ends the oldest run of the check `pick`. */
    check: (pick) => [...gate.runs].find(({ check }) => check === pick)?.finish(),
    withdraw: onPicked(gate.withdraw),
    approve: onPicked(gate.approve),
    ...Object.fromEntries(PRIORITIES.map((name) => [name, onPicked((id) => gate.prioritize(id, name))])),
    displace(pick) {
      const running = [...gate.state.attempts.values()].filter(({ judgement }) => !judgement);
      if (running.length > 0) gate.displace(running[pick % running.length].run);
    },
    arrive: () => gate.submit(arrivals, fields[arrivals++]),
    pause: gate.pause,
    resume: gate.resume,
    ring: (pick) => gate.ring(pick % 2 ? "look" : "recheck"),
    push() {
      const tip = membersOf(gate.tip);
      gate.push(tip.includes(OUTSIDERS) ? tip.filter((id) => id !== OUTSIDERS) : [...tip, OUTSIDERS]);
    },
  };

  for (const id of first) gate.submit(id, fields[id]);
  gate.flush();
  for (const { kind, pick = 0, hurry } of events) {
    happen[kind](pick);
    gate.flush(hurry);
  }
  if (drains && gate.isPaused) gate.resume();
  for (let step = 0; drains && step < 2000; step++) {
    gate.flush();
    if (gate.runs.size === 0) gate.ring("look");
    gate.flush();
    if (gate.runs.size === 0) break;
    happen.finish(0);
  }
  const open = [...gate.store.values()];
  return { ...log, violations: gate.violations, open, isRed: gate.tip.failing.length > 0, state: gate.state };
}
