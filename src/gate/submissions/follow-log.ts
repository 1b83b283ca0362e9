// A trial's output in an order in which it only grows, so that a reader can go on from an offset.
import { readFileSync } from "node:fs";
import { partFrom, type Reach } from "../../checks/output/part.ts";
import { unlessMissing } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { runsFor } from "../../store/queue/checks.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { type TrialRecord, trialById } from "../../store/queue/trials.ts";
import { type Section, sectionsOf } from "./log.ts";
import { stepsBegun } from "./step-journal.ts";

/** Of steps that run at once, each is shown when those that began before it have ended. Reused runs come last. */
function sectionsSoFar(host: Host, submissionId: number, trial: TrialRecord): Section[] {
  const begun = stepsBegun(host, trial.id);
  const sections = begun.map(({ step, log }) => ({ title: step, log }));
  if (!trial.outcome) return sections.slice(0, begun.findIndex(({ hasEnded }) => !hasEnded) + 1 || undefined);
  const shown = new Set(begun.map(({ log }) => log));
  const others = runsFor(host, submissionId, trial.id).filter(({ log }) => log !== null && !shown.has(log));
  return [...sections, ...sectionsOf(others)];
}

const outputOf = ({ title, log }: Section, index: number): Buffer[] => [
  Buffer.from(`${index > 0 ? "\n" : ""}── ${title}\n`),
  ...(log === null ? [] : [unlessMissing(() => readFileSync(log)) ?? Buffer.from("(This output has expired.)\n")]),
];

export function followLog(host: Host, { id, trialId, endedAt }: Submission, reach: Reach) {
  const trial = trialId === null ? undefined : trialById(host, trialId);
  const sections = trial ? sectionsSoFar(host, id, trial) : [];
  return { trialId, ...partFrom(Buffer.concat(sections.flatMap(outputOf)), reach, endedAt !== null) };
}
