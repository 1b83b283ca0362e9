export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/**
 * For a time that another process took from the wall clock; within one process, use `performance.now()`.
 * A time far ahead tells of a clock that was set back, so it is not recent either.
 */
export const isRecent = (time: number, withinMs: number): boolean => Math.abs(Date.now() - time) < withinMs;

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
const PART = /(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)\s*/g;

/** "90s", "10m" or "1h 30m" in milliseconds. */
export function parseDuration(text: string): number | undefined {
  const spelled = text.trim().toLowerCase();
  if (spelled === "" || spelled.length > 40 || spelled.replace(PART, "") !== "") return undefined;
  return [...spelled.matchAll(PART)].reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNITS[unit] ?? 0), 0);
}

export function formatDuration(ms: number): string {
  if (ms < SECOND) return `${Math.max(0, Math.round(ms))}ms`;
  if (ms < MINUTE) return `${Number((ms / SECOND).toFixed(1))}s`;
  const [large, small] = ms < HOUR ? ["m", "s"] : ms < DAY ? ["h", "m"] : ["d", "h"];
  const [size, part] = [UNITS[large] ?? 1, UNITS[small] ?? 1];
  const rest = Math.floor((ms % size) / part);
  return `${Math.floor(ms / size)}${large}${rest ? ` ${rest}${small}` : ""}`;
}

/** To the next whole second, and in UTC, since the reader may be elsewhere. */
export const formatTime = (time: number): string =>
  new Date(Math.ceil(time / SECOND) * SECOND).toISOString().replace("T", " ").replace(".000Z", " UTC");
