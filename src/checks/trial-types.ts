import type { SlipwayError } from "../host/errors.ts";
import type { Binding } from "../rigs/binding.ts";
import type { CacheUse, RecordedRun } from "../store/queue/trials.ts";
import type { Executor } from "./executors/executor.ts";
import type { Policy } from "./policy/types.ts";

export const SUMMARY_BYTES = 1500;

/** Runs a job in a further slot, unless the signal comes first. */
export type InSlot = <T>(signal: AbortSignal, job: () => Promise<T>) => Promise<T | undefined>;

/** A trial is one policy's steps on one candidate, in one place. */
export interface TrialRequest {
  readonly binding: Binding;
  readonly executor: Executor;
  readonly policy: Policy;
  readonly commit: string;
  readonly tree: string;
  /** The target's branch, and the tip that the candidate was formed on. */
  readonly target: string;
  readonly base: string;
  /** How many submissions the candidate holds. */
  readonly size?: number;
  /** The one that it runs for. */
  readonly submissionId?: number | null;
  /** Only these steps, and what they need. */
  readonly only?: readonly string[];
  /** `false` when the steps are not all of the policy's, so that a pass leaves no pending cache. */
  readonly keepCaches?: boolean;
  /** An existing folder of this trial's own, for its logs. */
  readonly logFolder: string;
  readonly signal: AbortSignal;
  /** Needed when the policy `hasBuiltIns`. */
  readonly planBuiltIns?: PlanBuiltIns;
  /** For checks that can run beside each other. */
  readonly inSlot?: InSlot;
  /** Told before each step starts. */
  readonly onStep?: (name: string, log: string) => void;
  /** Told when its log is whole. */
  readonly onStepEnd?: (name: string, log: string) => void;
}

export interface TrialPlan {
  /** The steps that this candidate needs, each ready to run. */
  readonly policy: Policy;
  /** Keeps what a pass of the whole policy built, and drops it otherwise. */
  finish(hasPassed: boolean): void;
}

/** Readies a project's built-in checks. Their code lives above the gate, so whoever starts the runner hands it down. */
export type PlanBuiltIns = (request: TrialRequest) => Promise<TrialPlan>;

export type Outcome =
  | { readonly kind: "passed" }
  /** `summary` says how the step ended, then gives the telling lines of its output, in at most 1,500 bytes. */
  | {
      readonly kind: "failed";
      readonly check: string;
      readonly summary: string;
      /** It fails for changing tracked files, and `summary` ends with the diff. */
      readonly rewrote?: true;
      /** Every check that failed, when this is the first of several. */
      readonly failures?: readonly { readonly check: string; readonly summary: string }[];
    }
  /** `refused`: trying again cannot help until the user acts. `lost`: it might. Neither blames the candidate. */
  | { readonly kind: "refused" | "lost"; readonly error: SlipwayError }
  | { readonly kind: "cancelled" };

export interface TrialResult {
  readonly outcome: Outcome;
  readonly runs: readonly RecordedRun[];
  /** The checks that have both passed and failed on the same files. */
  readonly flaky?: readonly string[];
  readonly caches: readonly CacheUse[];
  /** Sentences for the submitter, about what is amiss though it does not decide the outcome. */
  readonly warnings?: readonly string[];
  /** Milliseconds spent outside the steps, by activity. */
  readonly timings: Readonly<Record<string, number>>;
}
