// What a queue is told, and what it asks for. Each effect that takes time is answered by one event.
import type { Policy } from "../../checks/policy/types.ts";
import type { QueueMessage } from "../../store/queue/messages.ts";
import type { Failure, Move, Submission } from "../../store/queue/submissions.ts";
import type { Candidate, Obstacle } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import type { FailedStep } from "../submissions/failure.ts";
import type { Timer } from "./state.ts";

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
  /** Each is on the one before it, and the first on `onto`. They end with the first obstacle. */
  | {
      readonly kind: "formed";
      readonly onto: Candidate | undefined;
      readonly results: readonly {
        readonly id: number;
        readonly parents: string;
        readonly result: Candidate | Obstacle;
      }[];
    }
  | { readonly kind: "granted"; readonly slots: number }
  | { readonly kind: "recorded"; readonly id: number; readonly run: number; readonly trialId: number }
  | { readonly kind: "judged"; readonly id: number; readonly run: number; readonly judgement: Judgement }
  | { readonly kind: "probed"; readonly check: string; readonly run: number; readonly judgement: Judgement }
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
  /** Looking, forming or landing went wrong. */
  | { readonly kind: "faulted"; readonly failure: Failure }
  /** The forge has answered about a request, or it is time to ask again. */
  | { readonly kind: "asked"; readonly id: number; readonly isSettled: boolean }
  | { readonly kind: "due"; readonly id: number }
  | { readonly kind: "rang"; readonly timer: Timer };

export type Effect =
  | { readonly kind: "look" }
  | {
      readonly kind: "form";
      readonly target: Target;
      readonly onto: Candidate | undefined;
      readonly members: readonly { readonly submission: Submission; readonly parents: string }[];
    }
  /** Takes one of the slots that were granted. */
  | { readonly kind: "judge"; readonly run: number; readonly target: Target; readonly candidate: Candidate }
  /** Runs a policy on the tip, up to one check. Like `explain`, it waits for a slot by itself. */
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
