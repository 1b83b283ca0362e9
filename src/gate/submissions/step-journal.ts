// The order in which a trial's steps began, and which have ended. Its record has their runs only once it is over.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolder, readText } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { trialLogs } from "../../store/queue/trials.ts";

export interface JournalEntry {
  readonly step: string;
  readonly log: string;
  readonly hasEnded: boolean;
  /** When it began. A runner of an earlier version wrote no time. */
  readonly at?: number;
}

const folderOf = (host: Host, trialId: number): string => join(trialLogs(host), String(trialId));
const JOURNAL = "steps.jsonl";

export const noteStep = (host: Host, trialId: number, entry: JournalEntry): void =>
  appendFileSync(
    join(makeFolder(folderOf(host, trialId)), JOURNAL),
    `${JSON.stringify({ ...entry, at: Date.now() })}\n`,
  );

export function stepsBegun(host: Host, trialId: number): JournalEntry[] {
  // The last line may be half written.
  const lines = (readText(join(folderOf(host, trialId), JOURNAL)) ?? "").split("\n").slice(0, -1);
  const entries = lines.map((line) => JSON.parse(line) as JournalEntry);
  const beganAt = new Map(entries.filter(({ hasEnded }) => !hasEnded).map(({ log, at }) => [log, at]));
  return [...new Map(entries.map((entry) => [entry.log, { ...entry, at: beganAt.get(entry.log) }])).values()];
}
