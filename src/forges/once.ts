import { LostReply } from "./errors.ts";
import { ATTEMPTS, pauseAfter } from "./retries.ts";

/** A forge's library may wrap what `fetch` threw. */
function lostReplyIn(error: unknown): LostReply | undefined {
  if (error instanceof LostReply) return error;
  return error instanceof Error ? lostReplyIn(error.cause) : undefined;
}

/** Makes something one time. After a lost reply, `create` runs again only when `find` shows that it did not happen. */
export async function once<T>(create: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await create();
    } catch (error) {
      const lost = lostReplyIn(error);
      if (!lost) throw error;
      await pauseAfter(attempt);
      const found = await find();
      if (found !== undefined) return found;
      if (attempt === ATTEMPTS) throw lost;
    }
  }
}

/** For a write that does no harm when it happens twice. */
export const repeatable = <T>(write: () => Promise<T>): Promise<T> => once(write, async () => undefined);
