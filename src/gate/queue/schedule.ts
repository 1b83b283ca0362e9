// Which candidates of one lane run, land and are blamed. lanes.ts has the rules between lanes.
// 1. Try the longest candidate first, and give further slots to the widest gaps between the ones being tried.
// 2. Land the longest candidate that passed.
// 3. Once one has failed, only shorter ones matter. The search ends at the front of the queue.
// 4. Blame the front submission only when the target passes the check that it failed. If not, hold it.
// 5. While the target is red, try each submission alone, so that a fix can land.
// 6. The more submissions have been blamed lately, the shorter the longest candidate.

export type Verdict =
  | { readonly kind: "untried" | "running" | "passed" }
  /** No outcome, even after retries. */
  | { readonly kind: "faulted" }
  /** `onTarget` is what the same check says of the target's own tip. */
  | { readonly kind: "failed"; readonly onTarget: "untried" | "running" | "passed" | "failed" | "faulted" };

/** A candidate is named by the id of the last submission in it. */
export interface Entry {
  readonly id: number;
  readonly verdict: Verdict;
}

/** `prefixes`: each candidate holds the submissions of all before it. `alone` and `suspects`: only its own. */
export type Shape = "prefixes" | "alone" | "suspects";

export interface Standings {
  readonly shape: Shape;
  readonly candidates: readonly Entry[];
}

export interface Action {
  /** `probe` runs the failed check on the target. `abandon` ends a submission with no verdict. */
  readonly kind: "start" | "cancel" | "land" | "probe" | "blame" | "hold" | "abandon";
  readonly id: number;
}

const is =
  (...kinds: Verdict["kind"][]) =>
  ({ verdict }: Entry): boolean =>
    kinds.includes(verdict.kind);

const act = (kind: Action["kind"], entries: readonly Entry[]): Action[] => entries.map(({ id }) => ({ kind, id }));

const ACTION_BY_TARGET = { untried: "probe", passed: "blame", failed: "hold", faulted: "abandon" } as const;

/** For a candidate that holds one submission. */
function actionAfterFailure({ id, verdict }: Entry): Action[] {
  if (verdict.kind === "faulted") return [{ kind: "abandon", id }];
  if (verdict.kind !== "failed" || verdict.onTarget === "running") return [];
  return [{ kind: ACTION_BY_TARGET[verdict.onTarget], id }];
}

/** Up to `count` new lengths that cut the gaps between the `taken` ones as evenly as they can. */
function spread(taken: readonly number[], count: number): number[] {
  const gaps = taken.map((end, index) => {
    const start = taken[index - 1] ?? 0;
    return { start, width: end - start, parts: 1 };
  });
  for (let left = count; left > 0; left--) {
    const open = gaps.filter(({ width, parts }) => parts < width);
    if (open.length === 0) break;
    open.reduce((widest, gap) => (gap.width / gap.parts > widest.width / widest.parts ? gap : widest)).parts++;
  }
  return gaps.flatMap(({ start, width, parts }) =>
    Array.from({ length: parts - 1 }, (_, cut) => start + Math.floor((width * (cut + 1)) / parts)),
  );
}

function decidePrefixes(candidates: readonly Entry[], slots: number): Action[] {
  const passed = candidates.findLastIndex(is("passed"));
  if (passed >= 0) {
    const overtaken = candidates.slice(0, passed).filter(is("running"));
    return [...act("cancel", overtaken), ...act("land", candidates.slice(passed, passed + 1))];
  }
  const failed = candidates.findIndex(is("failed", "faulted"));
  const searched = failed < 0 ? candidates : candidates.slice(0, failed + 1);
  const last = searched.at(-1);
  if (!last) return [];
  const cancels = act("cancel", candidates.slice(searched.length).filter(is("running")));
  if (failed === 0) return [...cancels, ...actionAfterFailure(last)];
  if (slots === 0) return cancels;
  const whole = [last].filter(is("untried")).slice(0, slots);
  const taken = searched.flatMap((entry, index) => (entry === last || is("running")(entry) ? [index + 1] : []));
  const shorter = spread(taken, slots - whole.length).flatMap((length) => searched.slice(length - 1, length));
  return [...cancels, ...act("start", [...whole, ...shorter])];
}

function decideAlone(candidates: readonly Entry[], slots: number): Action[] {
  const passed = candidates.find(is("passed"));
  if (passed) return [...act("cancel", candidates.filter(is("running"))), ...act("land", [passed])];
  return [...candidates.flatMap(actionAfterFailure), ...act("start", candidates.filter(is("untried")).slice(0, slots))];
}

/** What to do now, given `slots` free ones. Carrying out `land`, `blame` or `abandon` gives a new state. */
export function decide({ shape, candidates }: Standings, slots: number): Action[] {
  if (shape === "suspects") return act("start", candidates.filter(is("untried")).slice(0, slots));
  return shape === "alone" ? decideAlone(candidates, slots) : decidePrefixes(candidates, slots);
}

/** About how many of the latest verdicts make up a queue's risk. Many lanes land in bursts, so they need more. */
const memoryOf = (lanes: number): number => Math.max(100, 10 * lanes);
/** Each culprit makes the candidates behind it form again, so only more slots than this justify a longer batch. */
const USUAL_BATCH = 64;

/** A queue's risk is the share of its recent submissions that were blamed. It starts at 0. */
export const riskAfterLanding = (risk: number, submissions: number, lanes: number): number =>
  risk * (1 - 1 / memoryOf(lanes)) ** submissions;
export const riskAfterBlame = (risk: number, lanes: number): number =>
  riskAfterLanding(risk, 1, lanes) + 1 / memoryOf(lanes);

/** Whether so many submissions are too many for one batch, or likely to hold a culprit. */
export const isCrowded = (submissions: number, risk: number): boolean => submissions > Math.min(USUAL_BATCH, 1 / risk);

/** The most submissions in one candidate, given all the `slots`, free or not. `npm run simulate` shows what the factors do. */
export function batchLimit(slots: number, risk: number): number {
  const betweenCulprits = 1 / risk;
  if (slots < 0.4 * betweenCulprits) return Math.max(slots, Math.min(USUAL_BATCH, Math.ceil(betweenCulprits)));
  // With a slot for each length, one round of runs finds the culprit. Lengths that are all but sure to fail get none.
  return Math.min(slots, Math.ceil(8 * betweenCulprits));
}
