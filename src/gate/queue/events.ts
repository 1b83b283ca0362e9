// What a queue is told, and what it asks for. Each effect that takes time is answered by one event.
import type { Policy } from "../../checks/policy/types.ts";
import type { QueueMessage } from "../../store/queue/messages.ts";
import type { Failure, Move, Submission } from "../../store/queue/submissions.ts";
import type { Candidate, Obstacle } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import type { FailedStep } from "../submissions/failure.ts";
import type { Timer, Touch } from "./state.ts";

/** Submissions to merge, each on the one before it, and the first on `onto`. */
export interface Chain {
  readonly onto: Candidate | undefined;
  readonly members: readonly { readonly submission: Submission; readonly parents: string }[];
}

/** It ends with the first obstacle. */
export interface FormedChain {
  readonly onto: Candidate | undefined;
  readonly results: readonly { readonly id: number; readonly parents: string; readonly result: Candidate | Obstacle }[];
}

export type Event =
  /** The store as it is now, and what commands have asked for since it was last read. */
  | {
      readonly kind: "listed";
      readonly open: readonly { readonly submission: Submission; readonly parents: string }[];
      readonly messages: readonly QueueMessage[];
      readonly isPaused: boolean;
      readonly slots: number;
    }
  | { readonly kind: "looked"; readonly target: Target; readonly isOneByOne: boolean }
  /** Without those for which there is no prediction. */
  | { readonly kind: "predicted"; readonly touches: ReadonlyMap<number, Touch> }
  | { readonly kind: "formed"; readonly chains: readonly FormedChain[] }
  /** A run of `[[regenerate]]` rules has ended, so those that waited for it are formed again. */
  | { readonly kind: "regenerated" }
  /** The queue gets `slots` of the `free` ones. */
  | { readonly kind: "granted"; readonly slots: number; readonly free: number }
  | {
      readonly kind: "proved";
      readonly ids: readonly number[];
      readonly proof: { readonly candidate: Candidate; readonly judgement: Judgement } | undefined;
    }
  /** Urgent work needs the slot of this run. */
  | { readonly kind: "displaced"; readonly run: number }
  | { readonly kind: "recorded"; readonly id: number; readonly run: number; readonly trialId: number }
  | { readonly kind: "judged"; readonly id: number; readonly run: number; readonly judgement: Judgement }
  | { readonly kind: "probed"; readonly run: number; readonly judgement: Judgement }
  | { readonly kind: "explained"; readonly id: number; readonly move: Move }
  /** `readingBase`: those of the effect's `others` whose checks may read the base, which has now changed. */
  | {
      readonly kind: "landed";
      readonly candidate: Candidate;
      readonly target: Target;
      readonly readingBase: readonly number[];
    }
  /** The target moved, or the queue changed, before the push. */
  | { readonly kind: "overtaken" }
  | { readonly kind: "refused"; readonly candidate: Candidate; readonly failure: Failure }
  /** Looking, predicting, forming, proving or landing went wrong. */
  | { readonly kind: "faulted"; readonly failure: Failure }
  /** The forge has answered about a request, or it is time to ask again. */
  | { readonly kind: "asked"; readonly id: number; readonly isSettled: boolean }
  | { readonly kind: "due"; readonly id: number }
  | { readonly kind: "rang"; readonly timer: Timer };

export type Effect =
  | { readonly kind: "look" }
  | { readonly kind: "predict"; readonly target: Target; readonly submissions: readonly Submission[] }
  | { readonly kind: "form"; readonly target: Target; readonly chains: readonly Chain[] }
  /** Takes one of the slots that were granted. */
  | {
      readonly kind: "judge";
      readonly run: number;
      readonly target: Target;
      readonly candidate: Candidate;
      readonly only: readonly string[] | undefined;
    }
  /** Forms one candidate of these members, and looks for passes that stand on its tree. It takes no slot. */
  | { readonly kind: "prove"; readonly target: Target; readonly members: Chain["members"] }
  /** Runs one check on the target. Like `explain`, it waits for a slot by itself. */
  | {
      readonly kind: "probe";
      readonly run: number;
      readonly id: number;
      readonly target: Target;
      readonly policy: Policy;
      readonly check: string;
    }
  /** Writes a blamed submission's card. With a `policy`, it first looks for landed work that it clashes with. */
  | {
      readonly kind: "explain";
      readonly target: Target;
      readonly candidate: Candidate;
      readonly step: FailedStep;
      readonly policy: Policy | undefined;
      readonly trialId: number | undefined;
    }
  | { readonly kind: "cancel"; readonly run: number }
  | { readonly kind: "stop-explaining"; readonly id: number }
  | {
      readonly kind: "land";
      readonly target: Target;
      readonly candidate: Candidate;
      readonly judgement: Judgement;
      readonly others: readonly Candidate[];
    }
  | { readonly kind: "move"; readonly id: number; readonly move: Move }
  | { readonly kind: "ask"; readonly submission: Submission }
  | { readonly kind: "ask-later"; readonly id: number }
  | { readonly kind: "set-timer"; readonly timer: Timer; readonly ms: number }
  | { readonly kind: "clear-timer"; readonly timer: Timer };
