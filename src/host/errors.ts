import type { ErrorCode } from "./error-codes.ts";
export const EXIT = { done: 0, no: 1, refused: 2, conflict: 3, noVerdict: 4 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** What happened and to what (`message`), and the way out (`hint`). Scripts rely on `code`. */
export class SlipwayError extends Error {
  constructor(
    readonly exit: ExitCode,
    readonly code: ErrorCode,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }

  toJSON(): { code: ErrorCode; message: string; hint: string } {
    return { code: this.code, message: this.message, hint: this.hint };
  }
}

/** Bad usage or input, or a rule said no. Nothing changed. */
export const refusal = (code: ErrorCode, message: string, hint: string): SlipwayError =>
  new SlipwayError(EXIT.refused, code, message, hint);

/** The host or the canonical failed. The user's work is not at fault. */
export const fault = (code: ErrorCode, message: string, hint: string): SlipwayError =>
  new SlipwayError(EXIT.noVerdict, code, message, hint);

export const diskFull = (symptom: string): SlipwayError =>
  fault("disk_full", `The disk is full: ${symptom}`, "Free some space, then run the command again.");

/** Slipway's own code, or the system's, such as `ENOENT`. */
export const errorCode = (error: unknown): ErrorCode | `E${string}` | undefined =>
  (error as { code?: ErrorCode } | null)?.code;

/** A failed `fetch` wraps what the system said, twice if a proxy is on the way. */
export const rootCause = (error: unknown): unknown =>
  error instanceof Error && error.cause instanceof Error ? rootCause(error.cause) : error;

/** Gives any thrown value a message and a way out, so no front door shows a stack trace. */
export function explain(error: unknown): SlipwayError {
  if (error instanceof SlipwayError) return error;
  const message = error instanceof Error ? error.message : String(error);
  if (/ENOSPC|EDQUOT|disk is full|No space left/i.test(message)) return diskFull(message);
  return fault("host_failed", message, "Run `slipway doctor`, then try again.");
}
