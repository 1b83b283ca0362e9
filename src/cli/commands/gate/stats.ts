import { formatDuration } from "../../../host/values/duration.ts";
import { clip, oneLine, plural } from "../../../host/values/text.ts";
import { type StatsInput, stats } from "../../../operations/gate/stats.ts";
import type { Run } from "../../command.ts";
import { formatTable } from "../../table.ts";
import type { Terminal } from "../../terminal.ts";

type Stats = Awaited<ReturnType<typeof stats>>;

/** How many checks each table names. */
const FEW = 10;
const BARS = "▁▂▃▄▅▆▇█";
const MOST_BARS = 48;

const duration = (ms: number | null): string => (ms === null ? "-" : formatDuration(ms));

/** A bar for each bucket, or for several where the line would be too long. */
function describeThroughput({ series, bucket }: Stats): string {
  const width = Math.ceil(series.length / MOST_BARS);
  const counts = Array.from({ length: Math.ceil(series.length / width) }, (_, ago) => {
    const end = series.length - ago * width;
    return series.slice(Math.max(0, end - width), end).reduce((sum, { landed }) => sum + landed, 0);
  }).reverse();
  const most = Math.max(...counts);
  const bars = counts.map((count) => BARS[Math.ceil((count / most) * BARS.length) - 1] ?? "·").join("");
  return `${bars}  at most ${most} in ${plural(width, bucket)}`;
}

async function checkTable(terminal: Terminal, title: string, checks: Stats["checks"]): Promise<string> {
  if (checks.length === 0) return "";
  const rows = checks
    .slice(0, FEW)
    .map(({ name, medianMs, runs, failed, flaky, reused }) => [
      clip(oneLine(name), 60),
      duration(medianMs),
      ...[runs, failed, flaky, reused].map(String),
    ]);
  const table = await formatTable(terminal, [title, "MEDIAN", "RUNS", "FAILED", "FLAKY", "REUSED"], rows);
  return checks.length > FEW ? `${table}\nand ${checks.length - FEW} more, which --json lists` : table;
}

export const run: Run<StatsInput> = async (cli) => {
  const { terminal, options } = cli;
  const data = await stats(cli, { days: options.days });
  if (options.json) return { data };
  const { rig, days, landed, failed, conflicts, waitP50Ms, waitP95Ms, checks } = data;
  const total = (field: "runs" | "reused"): number => checks.reduce((sum, check) => sum + check[field], 0);
  const flaky = checks.filter((check) => check.flaky > 0).sort((a, b) => b.flaky - a.flaky);
  const summary = [
    `${terminal.paint("bold", rig)}, last ${plural(days, "day")}: ${landed} landed, ${failed} failed, ${conflicts} in conflict`,
    landed > 0 && `Landed  ${describeThroughput(data)}`,
    waitP50Ms !== null && `Wait    median ${duration(waitP50Ms)}, 95th percentile ${duration(waitP95Ms)}`,
    checks.length > 0 && `Checks  ${plural(total("runs"), "run")}, ${total("reused")} reused, ${flaky.length} flaky`,
  ];
  const parts = [
    summary.filter(Boolean).join("\n"),
    await checkTable(terminal, "SLOWEST", checks),
    await checkTable(terminal, "FLAKIEST", flaky),
  ];
  const isEmpty = landed + failed + conflicts + checks.length === 0;
  const hint = isEmpty ? "Nothing got a verdict in that time. `--days` looks further back." : undefined;
  return { data, text: parts.filter(Boolean).join("\n\n"), hint };
};
