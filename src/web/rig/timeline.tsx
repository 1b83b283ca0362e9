import type { Trial } from "../../http/shapes.ts";
import { useNow } from "../live/use-now.ts";
import { Few } from "../parts/few.tsx";
import { TrialRow } from "./trial-row.tsx";

interface Props {
  readonly rig: string;
  readonly trials: readonly Trial[];
  readonly few?: number;
  /** The submission whose page this is, which is named even in a long batch. */
  readonly of?: number;
}

/** Each trial with its runs, newest first. All rows share one scale of time. */
export function Timeline({ rig, trials, few = 10, of }: Props) {
  const now = useNow(trials.some(({ outcome }) => outcome === null) ? 500 : 60_000);
  const elapsed = (trial: Trial): number =>
    trial.outcome ? trial.durationMs : Math.max(trial.durationMs, now - Date.parse(trial.startedAt));
  return (
    <Few name="trials" items={trials.toReversed()} few={few}>
      {(shown) => {
        const scaleMs = Math.max(1, ...shown.map(elapsed));
        return (
          <ol class="timeline">
            {shown.map((trial) => (
              <TrialRow key={trial.id} rig={rig} trial={trial} of={of} elapsedMs={elapsed(trial)} scaleMs={scaleMs} />
            ))}
          </ol>
        );
      }}
    </Few>
  );
}
