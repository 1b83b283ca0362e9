import { membersOf, simulatedGate } from "./simulated-gate.ts";

const OUTSIDERS = 100;

/**
 * Drives the reducer through given events. A tree fails when it holds all of one of the `bad` groups, and the pairs in
 * `conflicts` do not merge. After an event, only `hurry` of the reducer's are delivered before the next. After the
 * last, runs end in order until nothing is left to do.
 */
export function simulate({ queue: first, slots, bad = [], conflicts = [], events = [], drains = true }) {
  const log = { runs: 0, blamed: [], ended: [] };
  const gate = simulatedGate({
    slots,
    breaks: (tree) => bad.some((group) => group.every((id) => membersOf(tree).includes(id))),
    conflictOf: (tree, id) =>
      conflicts.flatMap((pair) => (pair.includes(id) ? pair : [])).find((other) => membersOf(tree).includes(other)),
    onStart: () => log.runs++,
    onEnd(ids, how) {
      log.ended.push(...ids);
      if (how === "blamed") log.blamed.push(...ids);
    },
  });
  let arrivals = 1000;

  const happen = {
    finish: (pick) => [...gate.runs][pick % gate.runs.size]?.finish(),
    withdraw: (pick) => gate.store.size > 0 && gate.withdraw([...gate.store.keys()][pick % gate.store.size]),
    arrive: () => gate.submit(arrivals++),
    pause: gate.pause,
    resume: gate.resume,
    ring: (pick) => gate.ring(pick % 2 ? "look" : "recheck"),
    push() {
      const tip = membersOf(gate.tip);
      gate.push(tip.includes(OUTSIDERS) ? tip.filter((id) => id !== OUTSIDERS) : [...tip, OUTSIDERS]);
    },
  };

  for (const id of first) gate.submit(id);
  gate.flush();
  for (const { kind, pick = 0, hurry } of events) {
    happen[kind](pick);
    gate.flush(hurry);
  }
  if (drains && gate.isPaused) gate.resume();
  for (let step = 0; drains && step < 10_000; step++) {
    gate.flush();
    if (gate.runs.size === 0) gate.ring("look");
    gate.flush();
    if (gate.runs.size === 0) break;
    happen.finish(0);
  }
  const open = [...gate.store.values()];
  return { ...log, violations: gate.violations, open, isRed: gate.tip.fails, state: gate.state };
}
