import { SECOND } from "../../host/values/duration.ts";

const MIB = 1024 * 1024;

/** Keys count as UTF-8, and values as JSON in UTF-8. */
export const DATA_LIMITS = {
  keyBytes: 512,
  valueBytes: 128 * 1024,
  /** The most that one `list` gives, and its default. */
  listEntries: 1000,
  listBytes: 16 * MIB,
  totalBytes: 256 * MIB,
} as const;

export const APP_LIMITS = {
  bodyBytes: MIB,
  heapMib: 256,
  memoryMib: 1024,
  logBytes: MIB,
  startMs: 15 * SECOND,
  /** Until an answer's headers. Its body may stream for any time. */
  answerMs: 60 * SECOND,
  /** How long a streaming answer may hold up the next release. */
  drainMs: 10 * SECOND,
} as const;
