import type { TrialView } from "../../../gate/submissions/log.ts";
import { formatDuration } from "../../../host/values/duration.ts";
import { plainOutput, plural, shortSha } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";

const PURPOSES = { target: "the target alone", clash: "without later landings", warm: "the target, for its caches" };

function describe(trial: TrialView): string {
  const { purpose, outcome, runs, timings, caches, flaky } = trial;
  const what = purpose === "candidate" ? plural(trial.size, "submission") : PURPOSES[purpose];
  const spent = [
    ...runs.map(
      ({ step, verdict, durationMs }) =>
        `${step} ${["reused", "skipped"].includes(verdict) ? verdict : formatDuration(durationMs)}`,
    ),
    ...Object.entries(timings).map(([name, ms]) => `${name} ${formatDuration(ms)}`),
  ];
  return [
    `trial ${trial.id}: ${what}, tree ${shortSha(trial.tree)}: ${outcome ?? "running"} in ${formatDuration(trial.durationMs)}`,
    `  ${trial.executor} (${trial.confinement})`,
    `  ${spent.join(", ")}`,
    ...caches.map(({ paths, hit, note }) => `  cache ${paths.join(", ")}: ${hit}${note ? `. ${note}` : ""}`),
    ...flaky.map((name) => `  flaky: ${name}`),
  ].join("\n");
}

export const log: Command = {
  name: "log",
  summary: "Show a submission's output, and where its time went",
  arguments: { "<id>": "the number of a submission or a check" },
  examples: ["slipway log 12", "slipway log 12 | less"],
  async run({ host, rig, terminal, args: [id = ""] }) {
    const { submissionLog } = await import("../../../gate/submissions/log.ts");
    const { findSubmission } = await import("../../../gate/submissions/view.ts");
    const { card } = await import("./card.ts");
    const data = submissionLog(host, findSubmission(host, await rig(), id));
    const parts = [plainOutput(data.log), data.trials.map(describe).join("\n"), card(terminal, data.submission)];
    return { data, text: parts.filter(Boolean).join("\n\n") };
  },
};
