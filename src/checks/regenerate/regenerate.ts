// Rebuilds the stale files of a merge, for the gate and for `update`.
import { changedPaths, treeOf } from "../../git/history/history.ts";
import { type Clean, stalePaths } from "../../git/objects/merge.ts";
import { readBlob, treeEntries } from "../../git/objects/trees.ts";
import { fault } from "../../host/errors.ts";
import { clip, oneLine, someOf, withoutCredentials } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { loadSettings } from "../../settings/settings.ts";
import { chooseExecutor } from "../executors/choose.ts";
import { executorFor } from "../executors/for-policy.ts";
import { policyOf } from "../policy/policy-of.ts";
import { droppedLine } from "./dropped.ts";
import { namedBy } from "./rules.ts";
import { type RuleOutcome, type RuleRun, runRule } from "./run.ts";

/** How often a run with no outcome is tried in all. */
const TRIES = 3;

export interface Regeneration {
  readonly binding: Binding;
  /** The target's branch, and its tip, whose policy has the rules. */
  readonly target: string;
  readonly tip: string;
  /** The commit that the work was merged into. */
  readonly onto: string;
  readonly merge: Clean;
}

export type Regenerated =
  /** `paths`: the stale files, and whatever else their rules changed. */
  | { readonly kind: "made"; readonly tree: string; readonly paths: readonly string[] }
  | { readonly kind: "failed"; readonly summary: string };

async function runToOutcome(request: RuleRun): Promise<RuleOutcome> {
  request.executor.admit(request.rule);
  for (let tries = 1; ; tries++) {
    const outcome = await runRule(request);
    if (outcome.kind !== "lost" || tries === TRIES) return outcome;
  }
}

/** Why a tree must not stand for the work, if so. */
async function lossIn({ binding: { git }, onto, merge }: Regeneration, tree: string): Promise<string | undefined> {
  const bringsNothing = tree === (await treeOf(git, onto));
  const read = async (file?: { id: string }): Promise<string> => (file ? readBlob(git, file.id) : "");
  for (const { path, dispute } of merge.stale ?? []) {
    if (!dispute) continue;
    const [file] = await treeEntries(git, tree, [path]);
    const [base, work, rebuilt] = await Promise.all([read(dispute.base), read(dispute.theirs), read(file)]);
    // A rule may name a file that its command never writes.
    const line = droppedLine({ base, work, rebuilt }, bringsNothing || file?.id === dispute.ours.id);
    if (line === undefined) continue;
    const example = clip(oneLine(withoutCredentials(line)), 200);
    return `That would drop a change which this work made only in ${oneLine(path)}, such as an upgrade: ${example}`;
  }
  return undefined;
}

/** Throws when the host is at fault, and when the signal ends it. */
export async function regenerate(request: Regeneration, signal?: AbortSignal): Promise<Regenerated> {
  const { binding, target, tip, onto, merge } = request;
  const [state, stale] = [await policyOf(binding, tip), stalePaths(merge)];
  if (state.kind !== "valid") throw new Error("Only a valid policy has rules.");
  const executor = await executorFor(await chooseExecutor(binding, await loadSettings(binding.host)), state.policy);
  const failed = (why: string): Regenerated => ({
    kind: "failed",
    summary: `Both sides changed ${clip(someOf(stale), 200)}, which could not be regenerated.\n${why}`,
  });
  let { tree } = merge;
  for (const rule of state.policy.regenerate ?? []) {
    if ((await namedBy([rule], stale)).length === 0) continue;
    const outcome = await runToOutcome({ binding, executor, rule, tree, target, base: onto, signal });
    if (outcome.kind === "failed") return failed(outcome.summary);
    if (outcome.kind === "cancelled") throw fault("cancelled", "The regeneration was cancelled.", "Try again.");
    if (outcome.kind !== "made") throw outcome.error;
    ({ tree } = outcome);
  }
  const loss = await lossIn(request, tree);
  if (loss) return failed(loss);
  const paths = new Set([...stale, ...(await changedPaths(binding.git, merge.tree, tree))]);
  return { kind: "made", tree, paths: [...paths].sort() };
}
