// The trials of one candidate under each policy that must pass it. A runner and a worker run them the same way.
import { join } from "node:path";
import { explain, fault, type SlipwayError } from "../host/errors.ts";
import { makeFolder } from "../host/files/files.ts";
import { HOUR } from "../host/values/duration.ts";
import type { Binding } from "../rigs/binding.ts";
import { loadSettings } from "../settings/settings.ts";
import { chooseExecutor } from "./executors/choose.ts";
import type { Executor } from "./executors/executor.ts";
import { executorFor } from "./executors/for-policy.ts";
import type { Policy } from "./policy/types.ts";
import type { Outcome, TrialRequest } from "./trial-types.ts";
import { KEEP_VERDICTS_MS, type Reuse } from "./verdicts/history.ts";
import { reuseAll, runOrReuse, type Trial } from "./verdicts/reuse.ts";

export interface Series extends Omit<TrialRequest, "executor" | "policy" | "keepCaches"> {
  /**
   * Which earlier passes count. `sealed`: recent ones, of runs that can see neither the host nor a cache.
   * `fresh`: none, and no cache is used either.
   */
  readonly reuse: "any" | "sealed" | "none" | "fresh";
}

export interface Plan {
  readonly parts: readonly { readonly policy: Policy; readonly executor: Executor }[];
  /** For the verdict. */
  readonly about: { readonly executor: string; readonly confinement: string };
}

const aboutOldPolicy = ({ code, message }: Pick<SlipwayError, "code" | "message">): Error =>
  fault(
    code,
    `The new policy can run here, but the target's judges this change too, and cannot. ${message}`,
    "Add `--adopt-policy` to the command, to be judged by the new policy alone.",
  );

/** Chooses this machine's executor for each policy. Throws when one cannot be enforced. */
export async function planSeries(binding: Binding, policies: readonly Policy[]): Promise<Plan> {
  const chosen = await chooseExecutor(binding, await loadSettings(binding.host));
  const parts: Plan["parts"][number][] = [];
  // The submission's own policy is the last, and its faults come first: adopting it would not help with those.
  for (const policy of policies.toReversed()) {
    try {
      parts.unshift({ policy, executor: await executorFor(chosen, policy) });
    } catch (error) {
      throw parts.length > 0 ? aboutOldPolicy(explain(error)) : error;
    }
  }
  const all = (key: "name" | "confinement"): string =>
    [...new Set(parts.map(({ executor }) => executor[key]))].join("; ");
  return { parts, about: { executor: all("name"), confinement: all("confinement") } };
}

function reuseOf({ reuse }: Series, policy: Policy, executor: Executor): Reuse {
  if (reuse === "any") return { maxAgeMs: KEEP_VERDICTS_MS, caches: true };
  const isSealed = executor.sealed && [policy.toolchain, ...policy.checks].every((step) => !step?.network);
  const maxAgeMs = reuse === "sealed" && isSealed && policy.caches.length === 0 ? HOUR : 0;
  return { maxAgeMs, caches: reuse !== "fresh" };
}

/** One trial for each policy, up to the first that does not pass. */
export async function runSeries(series: Series, { parts }: Plan): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const [index, { policy, executor }] of parts.entries()) {
    const logFolder = makeFolder(join(series.logFolder, String(index)));
    const trial = await runOrReuse({ ...series, policy, executor, logFolder }, reuseOf(series, policy, executor));
    trials.push(trial);
    if (trial.outcome.kind !== "passed") break;
  }
  return trials;
}

/** What `runSeries` would give, when it would run nothing. */
export async function proveSeries(series: Series, { parts }: Plan): Promise<Trial[] | undefined> {
  const trials: Trial[] = [];
  for (const { policy, executor } of parts) {
    const trial = await reuseAll({ ...series, policy, executor }, reuseOf(series, policy, executor));
    if (!trial) return undefined;
    trials.push(trial);
  }
  return trials;
}

export const notRun = (outcome: Outcome): Trial => ({ outcome, runs: [], caches: [], timings: {}, flaky: [] });
