import type { Trial } from "../../http/shapes.ts";
import { dayOf, duration } from "../format.ts";
import { Badge, Tag, toneOf } from "../parts/badge.tsx";
import { PURPOSES } from "./purposes.ts";
import { SubmissionName } from "./submission-row.tsx";

const SHOWN = 8;
const NAMED = 4;

/** Of many runs: those that did not pass, then those that did. */
function shownOf({ runs }: Trial): Trial["runs"] {
  if (runs.length <= SHOWN) return runs;
  const ran = runs.filter(({ verdict }) => verdict !== "reused");
  return ran.toSorted((a, b) => Number(a.verdict === "passed") - Number(b.verdict === "passed")).slice(0, SHOWN / 2);
}

interface Props {
  readonly rig: string;
  readonly trial: Trial;
  readonly of?: number;
  readonly elapsedMs: number;
  /** The time that the whole width stands for. */
  readonly scaleMs: number;
}

export function TrialRow({ rig, trial, of, elapsedMs, scaleMs }: Props) {
  const state = trial.landed ? "landed" : (trial.outcome ?? "running");
  const runs = shownOf(trial).map((run) =>
    run.verdict === "running" ? { ...run, durationMs: run.durationMs + elapsedMs - trial.durationMs } : run,
  );
  // A running trial tells only of the steps that are under way.
  const beforeMs = trial.outcome ? 0 : elapsedMs - Math.max(0, ...runs.map(({ durationMs }) => durationMs));
  const total = runs.reduce((sum, run) => sum + run.durationMs, beforeMs) || 1;
  const [started, now] = [new Date(trial.startedAt), new Date()];
  const purpose = trial.purpose === "candidate" ? undefined : PURPOSES[trial.purpose];
  const named = trial.members.filter(({ id }, index) => index < NAMED || id === of);
  return (
    <li class={`moment ${toneOf(state)}`}>
      <time class="quiet" dateTime={trial.startedAt} title={started.toLocaleString()}>
        {started.toDateString() !== now.toDateString() && <span>{dayOf(started, now)} </span>}
        {started.toLocaleTimeString([], { hourCycle: "h23" })}
      </time>
      <div class="members">
        {purpose && <span class="quiet">{purpose.title}</span>}
        {named.map(({ id, item, kind }) => (
          <span key={id}>
            <SubmissionName rig={rig} id={id} item={item} /> {kind === "check" && <Tag>check only</Tag>}
          </span>
        ))}
        {named.length < trial.members.length && (
          <span class="quiet">and {trial.members.length - named.length} more</span>
        )}
      </div>
      <div class="track">
        <ol class="runs" aria-label="Runs" style={{ width: `${(100 * elapsedMs) / scaleMs}%` }}>
          {beforeMs > 0 && <li aria-hidden="true" style={{ flexGrow: (100 * beforeMs) / total }} />}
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
      {purpose && <p class="why quiet">{purpose.why}</p>}
    </li>
  );
}
