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
}

const folderOf = (host: Host, trialId: number): string => join(trialLogs(host), String(trialId));
const JOURNAL = "steps.jsonl";

export const noteStep = (host: Host, trialId: number, entry: JournalEntry): void =>
  appendFileSync(join(makeFolder(folderOf(host, trialId)), JOURNAL), `${JSON.stringify(entry)}\n`);

export function stepsBegun(host: Host, trialId: number): JournalEntry[] {
  // The last line may be half written.
  const lines = (readText(join(folderOf(host, trialId), JOURNAL)) ?? "").split("\n").slice(0, -1);
  const entries = lines.map((line) => JSON.parse(line) as JournalEntry);
  return [...new Map(entries.map((entry) => [entry.log, entry])).values()];
}
