// A trial's output in an order in which it only grows, so that a reader can go on from an offset.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { partFrom } from "../../checks/output/part.ts";
import { listFolder, unlessMissing } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { type TrialRecord, trialById, trialLogs } from "../../store/queue/trials.ts";
import { trialView } from "./log.ts";

const inOrder = (folder: string): string[] =>
  listFolder(folder)
    .filter((name) => /^\d+(-.*\.log)?$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .map((name) => join(folder, name));

/** A running trial has recorded no runs yet, so its files say which steps it has begun. Reused runs come last. */
function outputOf(host: Host, trial: TrialRecord): Buffer {
  const begun = inOrder(join(trialLogs(host), String(trial.id))).flatMap(inOrder);
  const others = trialView(trial).runs.filter(({ log }) => log !== null && !begun.includes(log));
  const sections = [
    ...begun.map((log) => ({ log, title: log.replace(/^.*\/\d+-|\.log$/g, "") })),
    ...(trial.outcome ? others : []).map(({ log, step, verdict }) => ({ log, title: `${step}: ${verdict}` })),
  ];
  return Buffer.concat(
    sections.flatMap(({ log, title }, index) => [
      Buffer.from(`${index > 0 ? "\n" : ""}── ${title}\n`),
      unlessMissing(() => readFileSync(log ?? "")) ?? Buffer.from("(This output has expired.)\n"),
    ]),
  );
}

export function followLog(host: Host, { trialId, endedAt }: Submission, from: number) {
  const trial = trialId === null ? undefined : trialById(host, trialId);
  return { trialId, ...partFrom(trial ? outputOf(host, trial) : Buffer.alloc(0), from, endedAt !== null) };
}
