import type { Trial } from "../../http/shapes.ts";
import { duration } from "../format.ts";
import { Badge, toneOf } from "../parts/badge.tsx";
import { link } from "../route.ts";

const PURPOSES: Readonly<Record<Trial["purpose"], string>> = {
  candidate: "",
  target: "The target alone",
  clash: "Looking for a clash",
  warm: "Warming up",
  audit: "Audit of the target",
};

const SHOWN = 8;

/** Of many runs: those that did not pass, then those that did. */
function shownOf({ runs }: Trial): Trial["runs"] {
  if (runs.length <= SHOWN) return runs;
  const ran = runs.filter(({ verdict }) => verdict !== "reused");
  return ran.toSorted((a, b) => Number(a.verdict === "passed") - Number(b.verdict === "passed")).slice(0, SHOWN / 2);
}

interface Props {
  readonly rig: string;
  readonly trial: Trial;
  readonly elapsedMs: number;
  /** The time that the whole width stands for. */
  readonly scaleMs: number;
}

export function TrialRow({ rig, trial, elapsedMs, scaleMs }: Props) {
  const state = trial.outcome ?? "running";
  const spent = trial.runs.reduce((sum, run) => sum + (run.verdict === "running" ? 0 : run.durationMs), 0);
  const runs = shownOf(trial).map((run) =>
    run.verdict === "running" ? { ...run, durationMs: elapsedMs - spent } : run,
  );
  const total = runs.reduce((sum, run) => sum + run.durationMs, 0) || 1;
  const started = new Date(trial.startedAt);
  return (
    <li class={`moment ${toneOf(state)}`}>
      <time class="quiet" dateTime={trial.startedAt} title={started.toLocaleString()}>
        {started.toLocaleTimeString([], { hourCycle: "h23" })}
      </time>
      <div class="members">
        {PURPOSES[trial.purpose] && <span class="quiet">{PURPOSES[trial.purpose]}</span>}
        {trial.members.map(({ id, item }) => (
          <a key={id} class="name" href={link("rigs", rig, id)}>
            <span class="quiet">#{id}</span> {item}
          </a>
        ))}
      </div>
      <div class="track">
        <ol class="runs" aria-label="Runs" style={{ width: `${(100 * elapsedMs) / scaleMs}%` }}>
          {runs.map(({ step, verdict, durationMs }, index) => (
            <li
              key={index}
              class={`run ${toneOf(verdict)}`}
              style={{ flexGrow: (100 * durationMs) / total }}
              title={`${step}: ${verdict}, ${duration(durationMs)}`}
            >
              {step}
              <span class="unseen">: {verdict}</span>
            </li>
          ))}
          {trial.runCount > runs.length && (
            <li class="run idle">
              {trial.runCount - runs.length} {runs.length > 0 ? "more" : "reused"}
            </li>
          )}
        </ol>
      </div>
      <div class="verdict">
        <span class="quiet">{duration(elapsedMs)}</span>
        <Badge state={state} />
      </div>
    </li>
  );
}
