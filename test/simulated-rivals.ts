// Other merge queues' policies, for the simulation to compare the gate with. None asks the target before a blame.

/** Each takes the line, whose entries have a `verdict`, and says which to `land` (so many), `blame` or `start`. */
function inOrder(line, free) {
  if (line[0]?.verdict === "failed") return { blame: true };
  const passes = line.findIndex(({ verdict }) => verdict !== "passed");
  if (passes !== 0 && line.length > 0) return { land: passes < 0 ? line.length : passes };
  return { start: line.filter(({ verdict }) => !verdict).slice(0, free) };
}

const longestPass = (line) => line.findLastIndex(({ verdict }) => verdict === "passed") + 1;

function bisect(line, free) {
  if (longestPass(line) > 0) return { land: longestPass(line) };
  if (line.length === 0 || line.some(({ verdict }) => verdict === "running")) return {};
  const failed = line.findIndex(({ verdict }) => verdict === "failed");
  return failed === 0
    ? { blame: true }
    : { start: [failed < 0 ? line.at(-1) : line[(failed - 1) >> 1]].slice(0, free) };
}

function allAtOnce(line, free) {
  if (longestPass(line) > 0) return { land: longestPass(line) };
  return {
    start: line
      .slice(-1)
      .filter(({ verdict }) => !verdict)
      .slice(0, free),
  };
}

/** An entry's run is of all the entries up to it. With `passesOver`, less those that have failed. */
const rival =
  ({ decide, limit, passesOver = false }) =>
  ({ slots, breaks, onStart, onEnd }) => {
    const [runs, open] = [new Set(), []];

    function forgetBehind(index) {
      for (const entry of open.slice(index + 1, limit(slots))) {
        runs.delete(entry.run);
        entry.verdict = undefined;
      }
    }

    function start(entry) {
      const tested = open.slice(0, open.indexOf(entry) + 1).filter((each) => !passesOver || each.verdict !== "failed");
      const run = {
        finish() {
          if (!runs.delete(run)) return;
          entry.verdict = tested.some(breaks) ? "failed" : "passed";
          if (passesOver && entry.verdict === "failed") forgetBehind(open.indexOf(entry));
        },
      };
      Object.assign(entry, { run, verdict: "running" });
      runs.add(run);
      onStart(run);
    }

    function flush() {
      const { land, blame, start: starting = [] } = decide(open.slice(0, limit(slots)), slots - runs.size);
      for (const entry of starting) start(entry);
      if (!land && !blame) return;
      if (blame && !passesOver) forgetBehind(0);
      const ended = open.splice(0, land ?? 1);
      for (const { run } of ended) runs.delete(run);
      onEnd(ended.map(({ id }) => id));
      flush();
    }

    return { runs, flush, submit: (id) => open.push({ id }), violations: [] };
  };

export const RIVALS = {
  serial: rival({ decide: inOrder, limit: () => 1 }),
  // Its line is longer than its slots, since an ended run frees its slot before its turn comes.
  chain: rival({ decide: inOrder, limit: (slots) => 2 * slots, passesOver: true }),
  bisect: (size) => rival({ decide: bisect, limit: () => size }),
  oracle: Object.assign(rival({ decide: allAtOnce, limit: () => Number.POSITIVE_INFINITY }), { knowsOutcomes: true }),
};
