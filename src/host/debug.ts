// The debug log, for errors that are swallowed on purpose. It belongs to the process, since many callers have no host.
let write: ((line: string) => void) | undefined;

/** For an entry point, when `SLIPWAY_DEBUG` is set. */
export function startDebugLog(to: (line: string) => void): void {
  write = to;
}

/** `why` says what failed, or why that does no harm. */
export function logIgnored(why: string, error: unknown): void {
  write?.(`debug: ignored (${why}): ${error instanceof Error ? (error.stack ?? error.message) : String(error)}`);
}

/** A handler for `.catch` or an `error` event that logs the error, and gives `fallback`. */
export function ignore(why: string): (error: unknown) => undefined;
export function ignore<T>(why: string, fallback: T): (error: unknown) => T;
export function ignore(why: string, fallback?: unknown) {
  return (error: unknown): unknown => {
    logIgnored(why, error);
    return fallback;
  };
}
