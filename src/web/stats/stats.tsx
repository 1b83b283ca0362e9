import type { Stats as Figures } from "../../http/shapes.ts";
import { count, duration } from "../format.ts";
import { useStats } from "../live/resources.ts";
import type { Tone } from "../parts/badge.tsx";
import { Facts } from "../parts/facts.tsx";
import { Few } from "../parts/few.tsx";
import { Choice } from "../parts/filters.tsx";
import { Panel } from "../parts/panel.tsx";
import { Pending } from "../parts/pending.tsx";
import { useRoute } from "../route.ts";
import { Chart } from "./chart.tsx";

type Check = Figures["checks"][number];

const PERIODS = { "24 hours": "1", "7 days": "", "30 days": "30", "90 days": "90" };

interface RankingProps {
  readonly title: string;
  readonly checks: readonly Check[];
  readonly tone: Tone;
  readonly measure: (check: Check) => number | null;
  readonly describe: (check: Check) => string;
  readonly whenNone: string;
}

function Ranking({ title, checks, tone, measure, describe, whenNone }: RankingProps) {
  const ranked = checks
    .map((check) => ({ check, value: measure(check) ?? 0 }))
    .filter(({ value }) => value > 0)
    .sort((a, b) => b.value - a.value);
  return (
    <Panel title={title}>
      {ranked.length === 0 && <p class="calm quiet">{whenNone}</p>}
      <Few name={title} items={ranked} few={6}>
        {(shown) => (
          <ol class="rows">
            {shown.map(({ check, value }) => (
              <li key={check.name}>
                <div class="row">
                  <span class="name">{check.name}</span>
                  <span class="end quiet">{describe(check)}</span>
                </div>
                <i class={`bar lying ${tone}`} style={{ width: `${(100 * value) / (ranked[0]?.value ?? 1)}%` }} />
              </li>
            ))}
          </ol>
        )}
      </Few>
    </Panel>
  );
}

function Report({
  stats: { landed, failed, conflicts, waitP50Ms, waitP95Ms, checks, bucket, series },
}: {
  stats: Figures;
}) {
  const style: Intl.DateTimeFormatOptions =
    bucket === "hour"
      ? { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" }
      : { day: "numeric", month: "short" };
  const times = series.map(({ at }) => new Date(at).toLocaleString([], style));
  const wait = (ms: number | null) => (ms === null ? null : duration(ms));
  return (
    <>
      <Facts
        facts={{
          Landed: landed.toLocaleString("en"),
          Failed: failed.toLocaleString("en"),
          Conflicts: conflicts.toLocaleString("en"),
          "Median wait": wait(waitP50Ms),
          "95% waited under": wait(waitP95Ms),
        }}
      />
      <div class="columns">
        <Chart
          title={`Verdicts by the ${bucket}`}
          times={times}
          format={(value) => value.toLocaleString("en")}
          series={[
            { name: "Landed", tone: "good", values: series.map((each) => each.landed) },
            { name: "Failed", tone: "bad", values: series.map((each) => each.failed) },
          ]}
        />
        <Chart
          title="Wait for a verdict"
          times={times}
          format={duration}
          units={[1000, 60_000, 3_600_000]}
          series={[{ name: "Median", tone: "busy", values: series.map((each) => each.waitP50Ms) }]}
        />
      </div>
      <div class="columns">
        <Ranking
          title="Slowest checks"
          checks={checks}
          tone="busy"
          measure={({ medianMs }) => medianMs}
          describe={({ medianMs, runs, reused }) =>
            `median ${wait(medianMs)} · ${count(runs, "run")} · ${reused} reused`
          }
          whenNone="No check has run in this time."
        />
        <Ranking
          title="Flakiest checks"
          checks={checks}
          tone="warn"
          measure={({ flaky }) => flaky}
          describe={({ flaky, runs }) => `flaky in ${flaky} of ${count(runs, "run")}`}
          whenNone="No check has both passed and failed on the same files."
        />
      </div>
    </>
  );
}

export function Stats({ rig }: { rig: string }) {
  const { data, error } = useStats(rig, useRoute().query.days);
  return (
    <>
      <div class="row inline">
        <Choice label="The last" name="days" options={PERIODS} />
      </div>
      {data ? <Report stats={data} /> : <Pending error={error} />}
    </>
  );
}
