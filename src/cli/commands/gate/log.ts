import { formatDuration } from "../../../host/values/duration.ts";
import { oneLine, plainOutput, plural, shortSha, someOf } from "../../../host/values/text.ts";
import { log } from "../../../operations/gate/log.ts";
import type { Run } from "../../command.ts";
import { card } from "./card.ts";

type Log = Awaited<ReturnType<typeof log>>;
type TrialView = Log["trials"][number];

const PURPOSES = {
  target: "the target alone",
  clash: "without later landings",
  warm: "the target, for its caches",
  audit: "the target afresh",
};

/** More runs than this are counted, and more lines of one verdict are cut. */
const FEW = 10;

function describeRuns(runs: TrialView["runs"]): string[] {
  if (runs.length > FEW) {
    const verdicts = runs.map(({ verdict }) => verdict);
    return [...new Set(verdicts)].map((verdict) => `${verdicts.filter((each) => each === verdict).length} ${verdict}`);
  }
  return runs.map(
    ({ step, verdict, durationMs }) =>
      `${step} ${["reused", "skipped"].includes(verdict) ? verdict : formatDuration(durationMs)}`,
  );
}

/** A line for the checks that share a verdict and a reason. */
function describeChecks({ checks }: Log["submission"]): string[] {
  return ["failed", "lost", "cancelled", "passed", "reused"].flatMap((verdict) => {
    const byReason = new Map<string, string[]>();
    for (const { name, reason } of checks.filter((check) => check.verdict === verdict))
      byReason.set(reason, [...(byReason.get(reason) ?? []), name]);
    const groups = [...byReason];
    const shown = verdict === "reused" && checks.length > FEW ? 3 : FEW;
    const rest = groups.slice(shown).flatMap(([, names]) => names).length;
    const link = verdict === "reused" ? "" : "ran because ";
    return [
      ...groups.slice(0, shown).map(([reason, names]) => `${verdict} ${someOf(names)}: ${link}${oneLine(reason)}`),
      ...(rest > 0 ? [`${verdict} ${rest} more, which --json lists`] : []),
    ];
  });
}

function describe(trial: TrialView): string {
  const { purpose, outcome, runs, timings, caches, flaky } = trial;
  const what = purpose === "candidate" ? plural(trial.size, "submission") : PURPOSES[purpose];
  const spent = [
    ...describeRuns(runs),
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
  const parts = [
    plainOutput(data.log),
    data.trials.map(describe).join("\n"),
    describeChecks(data.submission).join("\n"),
    card(terminal, data.submission),
  ];
  return { data, text: parts.filter(Boolean).join("\n\n") };
};
