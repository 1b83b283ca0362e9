import type { Binding } from "../rigs/binding.ts";
import type { Settings } from "../settings/settings.ts";
import type { Change, Stage } from "../store/apps/changes.ts";
import type { Failure } from "../store/queue/submissions.ts";

/** What every step of one conductor shares. */
export interface Conducting {
  readonly binding: Binding;
  /** The same rig with the change's variables. Only the agent and the model get it. */
  readonly granted: Binding;
  readonly settings: Settings;
  readonly change: Change;
  /** The agent's label. */
  readonly agent: string;
  /** Aborted by `slipway stop`, a cancellation or the time limit. */
  readonly signal: AbortSignal;
}

/** Ends a change with a card that is ready to show. */
export class ChangeFailure extends Error {
  constructor(
    readonly card: Failure,
    /** The host, the canonical or the target failed, which says nothing about the work. */
    readonly noVerdict = false,
  ) {
    super(card.summary);
  }
}

/** Ends the conductor, and leaves the change open until a person answers. */
export class Awaiting extends Error {
  constructor(
    readonly stage: Stage,
    /** The result to show, and the submission of it if the gate holds one. */
    readonly shown: Pick<Change, "head" | "submissionId"> = { head: null, submissionId: null },
  ) {
    super(`The ${stage} needs approval.`);
  }
}

/** Ends the conductor, and leaves the change to the runner while its request waits. The message says for what. */
export class AwaitingForge extends Error {}
