import type { Slots } from "./queue/slots.ts";

/** Work of a layer above the gate that someone waits for. Unlike a chore it starts at once, and keeps the runner alive. */
export interface Job {
  /** Read from the store, so that any runner carries on where another was killed. */
  isDue(): boolean;
  readonly isBusy: boolean;
  /** Starts what is due. Called at every wake-up. */
  tend(slots: Slots, signal: AbortSignal): void;
  /** Resolves when what the signal cut off has ended. */
  drained(): Promise<void>;
}
