// A busy queue, minute by minute, under the real reducer and under others. docs/performance.md has the assumptions.
import { simulatedGate } from "./simulated-gate.ts";
import { RIVALS } from "./simulated-rivals.ts";

const AGENTS_PER_SLOT = 4;
const WORK_MINUTES = 20;
const RUN_MINUTES = [8, 9, 10, 11, 12];

// The gate runs a culprit once more, to tell a clash from a failure of its own.
export const POLICIES = {
  slipway: (world) => simulatedGate({ ...world, explains: true, isTogether: true }),
  oneLane: (world) => POLICIES.slipway({ ...world, predicts: undefined }),
  ...RIVALS,
};

/** The minimal standard generator, as numbers between 0 and 1. */
function randomFrom(seed) {
  let state = (seed * 1_000_003) % 2_147_483_647;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/**
 * Measures `verdicts` submissions, after as many as there are agents and 500 more have warmed the queue up.
 * With `packages`, each has a check. A submission touches one of them, or at the rate `wideRate` all. A bad one breaks
 * one of the checks that it touches, or with `breaksAll` each of them.
 */
export function simulateLoad({
  policy,
  slots,
  failureRate,
  verdicts,
  seed,
  packages,
  wideRate = 0,
  breaksAll = false,
  agents = AGENTS_PER_SLOT * slots,
  warmUp = agents + 500,
}) {
  // Separate streams, so that the nth submission is bad under every policy or under none.
  const [badness, workTime, runTime] = [1, 2, 3].map((stream) => randomFrom(3 * seed + stream));
  const [width, place] = [1, 2].map((stream) => randomFrom(1000 + 2 * seed + stream));
  const checks = Array.from({ length: packages ?? 1 }, (_, index) => `test:${index}`);
  const [calendar, submissions, waits] = [new Map(), [], []];
  let [now, toWarm, began, measured, busy, wide] = [0, warmUp, 0, 0, 0, 0];
  const after = (minutes, event) => calendar.get(now + minutes)?.push(event) ?? calendar.set(now + minutes, [event]);
  const work = () => after(Math.ceil(-Math.log(workTime()) * WORK_MINUTES), submit);

  function submit() {
    const own = [checks[Math.floor(place() * checks.length)]];
    const touches = width() < wideRate ? checks : own;
    const id =
      submissions.push({ at: now, isBad: badness() < failureRate, touches, broken: breaksAll ? touches : own }) - 1;
    if (policy.knowsOutcomes && submissions[id].isBad) answer(id);
    else queue.submit(id);
  }

  function answer(id) {
    submissions[id].isAnswered = true;
    if (toWarm-- > 0) [began, busy] = [now, 0];
    else if (now > began) {
      measured++;
      if (!submissions[id].isBad) waits.push(now - submissions[id].at);
      if (!submissions[id].isBad && submissions[id].touches === checks) wide++;
    }
    work();
  }

  const queue = policy({
    slots,
    checks,
    ...(packages && {
      touches: (id) => submissions[id].touches,
      predicts: (id) => ({ checks: submissions[id].touches }),
    }),
    breaks: ({ id }) => submissions[id].isBad && submissions[id].broken,
    onStart: (run) => after(RUN_MINUTES[Math.floor(runTime() * RUN_MINUTES.length)], run.finish),
    onEnd: (ids) => ids.forEach(answer),
  });

  for (let agent = 0; agent < agents; agent++) work();
  while (measured < verdicts) {
    if (calendar.size === 0) throw new Error("The queue is stuck.");
    busy += queue.runs.size;
    const events = calendar.get(++now);
    if (!events) continue;
    calendar.delete(now);
    for (const event of events) event();
    queue.flush();
  }
  if (queue.violations.length > 0) throw new Error(`The policy ${queue.violations[0]}.`);
  waits.sort((a, b) => a - b);
  return {
    landingsAnHour: (60 * waits.length) / (now - began),
    wideAnHour: (60 * wide) / (now - began),
    p95Minutes: waits[Math.ceil(0.95 * waits.length) - 1],
    /** Of those that are still open. */
    oldestMinutes: now - (submissions.find(({ isAnswered }) => !isAnswered)?.at ?? now),
    busySlots: busy / (now - began),
  };
}
