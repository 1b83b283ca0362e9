import { formatDuration } from "../../../host/values/duration.ts";
import { plainOutput, plural, shortSha } from "../../../host/values/text.ts";
import { log } from "../../../operations/gate/log.ts";
import type { Run } from "../../command.ts";
import { card } from "./card.ts";

type TrialView = Awaited<ReturnType<typeof log>>["trials"][number];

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

export const run: Run = async (cli) => {
  const {
    terminal,
    args: [id = ""],
  } = cli;
  const data = await log(cli, { id });
  const parts = [plainOutput(data.log), data.trials.map(describe).join("\n"), card(terminal, data.submission)];
  return { data, text: parts.filter(Boolean).join("\n\n") };
};
