// Which rewrites a candidate is held to:
// 1. A step may change a tracked file outside its `writes` only if it changes that file on the target too.
// 2. The candidate must then also pass with that change undone, unless the target does not either.

import { treeOf } from "../../git/history/history.ts";
import type { FileChange } from "../../git/objects/snapshots.ts";
import { clip, digest } from "../../host/values/text.ts";
import { builtInPlan } from "../built-ins.ts";
import type { Manner, Rewrite } from "../steps.ts";
import { type Outcome, SUMMARY_BYTES, type TrialRequest, type TrialResult } from "../trial-types.ts";
import { countOf, namesOf } from "./rewrite.ts";

export interface Attempt extends TrialResult {
  readonly rewrites: readonly Rewrite[];
}

/** Runs a policy's steps in a fresh place. */
export type RunAttempt = (request: TrialRequest, manner: Manner) => Promise<Attempt>;

const MOST_SURVEYS = 50;
/** What a step changes on a tip, which every candidate formed on it asks again. */
const surveys = new Map<string, readonly FileChange[]>();

/** An attempt that only answers a question. A project's checks are planned anew, since they keep what they build. */
async function aside(attempt: RunAttempt, request: TrialRequest, manner: Manner): Promise<Attempt> {
  const { policy } = request;
  const plan = policy.hasBuiltIns && (await builtInPlan(request));
  try {
    return await attempt({ ...request, policy: plan ? plan.policy : policy, keepCaches: false }, manner);
  } finally {
    plan?.finish(false);
  }
}

async function onTarget(request: TrialRequest, step: string): Promise<TrialRequest> {
  const { binding, base } = request;
  return {
    ...request,
    commit: base,
    tree: await treeOf(binding.git, base),
    size: 0,
    only: [step],
    onStep: undefined,
    inSlot: undefined,
  };
}

const hasVerdict = ({ kind }: Outcome): boolean => kind === "passed" || kind === "failed";

async function survey(attempt: RunAttempt, request: TrialRequest): Promise<readonly FileChange[] | Outcome> {
  const { binding, executor, policy, base, only } = request;
  const key = digest([binding.gitDir, base, only, policy, executor.confinement, executor.grants]);
  const known = surveys.get(key);
  if (known) return known;
  const { outcome, runs, rewrites } = await aside(attempt, request, { isSurvey: true });
  if (!hasVerdict(outcome)) return outcome;
  const files = rewrites.filter(({ step }) => only?.includes(step)).flatMap((rewrite) => rewrite.files);
  // A step that failed may have stopped before it wrote.
  if (runs.every(({ verdict }) => verdict === "passed" || verdict === "reused")) surveys.set(key, files);
  for (const old of [...surveys.keys()].slice(0, -MOST_SURVEYS)) surveys.delete(old);
  return files;
}

function warningsOf({ target, policy }: TrialRequest, rewrites: readonly Rewrite[]): string[] {
  const way = policy.hasBuiltIns ? "" : ", or list them under its `writes` in slipway.toml";
  return rewrites.map(
    ({ step, files }) =>
      `"${step}" changes ${countOf(files)}, as it does on ${target}. What lands is what was committed. Take its changes with \`slipway check --apply\`${way}.`,
  );
}

/** Rule 2, for a candidate that has passed. */
async function withoutRewrites(attempt: RunAttempt, request: TrialRequest, passed: Attempt) {
  const [first] = passed.rewrites;
  if (!first || first.log === passed.runs.at(-1)?.log) return passed;
  const manner = { undoes: new Set(passed.rewrites.flatMap(({ files }) => files.map(({ path }) => path))) };
  const began = performance.now();
  const second = await aside(attempt, request, manner);
  const { outcome } = second;
  const there = outcome.kind === "failed" && (await aside(attempt, await onTarget(request, outcome.check), manner));
  const timings = { ...passed.timings, unmended: Math.round(performance.now() - began) };
  if (outcome.kind !== "failed" || !there) return { ...passed, outcome, timings };
  if (there.outcome.kind === "failed") return { ...passed, timings };
  if (there.outcome.kind !== "passed") return { ...passed, outcome: there.outcome, timings };
  const summary = [
    `The work passes only after this step has changed ${namesOf(first.files)}. On the files as committed, "${outcome.check}" fails:`,
    clip(outcome.summary, SUMMARY_BYTES / 3),
    first.diff,
  ].join("\n");
  const runs = [
    ...passed.runs.map((run) => (run.log === first.log ? { ...run, verdict: "failed" as const } : run)),
    ...second.runs,
  ];
  const failure = { kind: "failed", check: first.step, summary: clip(summary, SUMMARY_BYTES), rewrote: true } as const;
  return { ...passed, outcome: failure, runs, timings };
}

export async function judgeRewrites(attempt: RunAttempt, request: TrialRequest): Promise<TrialResult> {
  const excused: Rewrite[] = [];
  let isTarget = false;
  const objections: Manner["objections"] = async (rewrite) => {
    const target = await onTarget(request, rewrite.step);
    isTarget = target.tree === request.tree;
    const found = isTarget ? rewrite.files : await survey(attempt, target);
    if ("kind" in found) return found;
    const paths = new Set(found.map(({ path }) => path));
    const own = rewrite.files.filter(({ path }) => !paths.has(path));
    if (own.length === 0) excused.push(rewrite);
    return own;
  };
  const first = await attempt(request, { objections });
  const { rewrites: _, ...result } =
    first.outcome.kind === "passed" && !isTarget ? await withoutRewrites(attempt, request, first) : first;
  const isBlamed = result.outcome.kind === "failed" && result.outcome.rewrote;
  return excused.length === 0 || isBlamed
    ? result
    : { ...result, warnings: [...new Set(warningsOf(request, excused))] };
}
