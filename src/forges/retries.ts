import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../host/values/duration.ts";

export const ATTEMPTS = 4;
/** A forge that asks for a longer pause is reported, not waited for. */
export const LONGEST_PAUSE_MS = MINUTE;

export const pauseAfter = (attempt: number, askedMs: number | undefined): Promise<void> =>
  sleep(askedMs ?? 100 * 2 ** attempt);

const isExhausted = (headers: Headers): boolean => headers.get("x-ratelimit-remaining") === "0";

/** GitHub also reports a rate limit as 403. */
export const isRateLimit = ({ status, headers }: Response): boolean =>
  status === 429 || (status === 403 && (headers.has("retry-after") || isExhausted(headers)));

/** The pause that a reply asks for. `Retry-After` holds seconds or a date. */
export function askedPause({ headers }: Response): number | undefined {
  const after = headers.get("retry-after") ?? "";
  if (/^\d+(\.\d+)?$/.test(after)) return Number(after) * SECOND;
  const reset = isExhausted(headers) ? Number(headers.get("x-ratelimit-reset") ?? Number.NaN) * SECOND : Number.NaN;
  const until = Date.parse(after) || reset;
  return Number.isNaN(until) ? undefined : Math.max(0, until - Date.now());
}
