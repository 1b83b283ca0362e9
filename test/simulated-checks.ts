// Trees, checks and slots for the simulated gate. One check on one tree takes one slot.

/** Trees are equal when they are one object. `breaks(tree)` names the checks that its last submission makes it fail. */
export function grow(parent, id, breaks) {
  if (!parent.next.has(id)) {
    const tree = { parent, id, next: new Map() };
    const broken = breaks(tree) || [];
    tree.failing = broken.length > 0 ? [...new Set([...parent.failing, ...broken])] : parent.failing;
    parent.next.set(id, tree);
  }
  return parent.next.get(id);
}

export const emptyTree = () => ({ failing: [], next: new Map() });
export const membersOf = (tree) => (tree.parent ? [...membersOf(tree.parent), tree.id] : []);

/** Sums of these tell sets of submissions apart. */
const weightOf = (id) => Math.floor((Math.abs(Math.sin(id + 1) * 1e4) % 1) * 2 ** 36) + 1;

/**
 * The passes so far. One stands for every tree with the same submissions among those that touch its check, as
 * `touches(id)` has it. The empty tree has passed. Without `touches`, no pass is reused.
 */
export function simulatedPasses(checks, touches) {
  if (!touches) return { due: (_, wanted = checks) => wanted, record() {} };
  const indexOf = new Map(checks.map((check, index) => [check, index]));
  const passed = checks.map(() => new Set([0]));

  function keysOf(tree) {
    const added = [];
    let known = tree;
    for (; known.parent && !known.keys; known = known.parent) added.push(known);
    const keys = known.keys?.slice() ?? new Float64Array(checks.length);
    for (const { id } of added) {
      const weight = weightOf(id);
      for (const check of touches(id)) keys[indexOf.get(check)] += weight;
    }
    tree.keys = keys;
    return keys;
  }

  return {
    due(tree, wanted = checks) {
      const keys = tree.keys ?? keysOf(tree);
      return wanted.filter((check) => !passed[indexOf.get(check)].has(keys[indexOf.get(check)]));
    },
    record(tree, check) {
      const index = indexOf.get(check);
      if (!tree.failing.includes(check)) passed[index].add((tree.keys ?? keysOf(tree))[index]);
    },
  };
}

/** A trial keeps the slot that it began in until it ends, and takes free ones for its other checks. */
export function simulatedSlots(slots, onStart) {
  const [runs, trials, waiting] = [new Set(), new Map(), new Set()];
  let taken = 0;

  function runNext(trial, isOwnSlot) {
    const check = trial.due.shift();
    if (trial.due.length === 0) waiting.delete(trial);
    if (!isOwnSlot) taken++;
    const run = {
      check,
      purpose: trial.purpose,
      tree: trial.tree,
      isOwnSlot,
      finish() {
        if (!runs.delete(run)) return;
        trial.runs.delete(run);
        trial.onRun?.(check);
        if (!isOwnSlot) taken--;
        if (isOwnSlot && trial.due.length > 0) runNext(trial, true);
        if (trial.runs.size > 0) return;
        cancel(trial.key);
        trial.onEnd();
      },
    };
    runs.add(run);
    trial.runs.add(run);
    onStart(run);
  }

  function begin(trial) {
    trial.hasSlot = true;
    taken++;
    runNext(trial, true);
  }

  function cancel(key) {
    const trial = trials.get(key);
    if (!trial) return;
    trials.delete(key);
    waiting.delete(trial);
    if (trial.hasSlot) taken--;
    for (const run of trial.runs) if (runs.delete(run) && !run.isOwnSlot) taken--;
  }

  return {
    runs,
    cancel,
    free: () => slots - taken,
    /** Without `isGranted`, it waits for its first slot too. */
    add(key, { due, isGranted, ...rest }) {
      if (due.length === 0) return rest.onEnd();
      const trial = { ...rest, key, due: [...due], runs: new Set() };
      trials.set(key, trial);
      waiting.add(trial);
      if (isGranted) begin(trial);
    },
    /** The trials that wait take turns at the free slots with the queue, which `wants` so many. Returns its share. */
    fill(wants) {
      let granted = 0;
      while (taken + granted < slots && (waiting.size > 0 || granted < wants)) {
        for (const trial of [...waiting]) {
          if (taken + granted === slots) break;
          // One that is served goes to the back.
          waiting.delete(trial);
          waiting.add(trial);
          if (trial.hasSlot) runNext(trial, false);
          else begin(trial);
        }
        if (granted < wants && taken + granted < slots) granted++;
      }
      return granted;
    },
  };
}
