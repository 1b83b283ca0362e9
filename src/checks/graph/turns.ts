// Runs a trial's jobs one after another in its own slot, and beside that in as many more as it can get.
import type { InSlot } from "../trial-types.ts";

export type InTurn = <T>(job: () => Promise<T>) => Promise<T>;

export function takeTurns(inSlot: InSlot | undefined): InTurn {
  const waiting: (() => Promise<void>)[] = [];
  let isOwnBusy = false;
  /** One claim at a time, and one job for each, so that other trials get their share. */
  let claim: AbortController | undefined;

  function next(): Promise<void> {
    const running = waiting.shift()?.() ?? Promise.resolve();
    serve();
    return running;
  }

  function serve(): void {
    if (waiting.length === 0) {
      claim?.abort();
      claim = undefined;
    } else if (!isOwnBusy) {
      isOwnBusy = true;
      void next().then(() => {
        isOwnBusy = false;
        serve();
      });
    } else if (inSlot && !claim) {
      const own = new AbortController();
      claim = own;
      void inSlot(own.signal, async () => {
        // Slots must have counted this one before it is asked for the next.
        await Promise.resolve();
        if (claim === own) claim = undefined;
        await next();
      });
    }
  }

  return (job) =>
    new Promise((resolve, reject) => {
      waiting.push(() => job().then(resolve, reject));
      serve();
    });
}
