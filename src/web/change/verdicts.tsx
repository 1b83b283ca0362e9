import type { Submission } from "../../http/shapes.ts";
import { useSubmissions } from "../live/resources.ts";
import { Badge } from "../parts/badge.tsx";
import { Evidence } from "../rig/failure-card.tsx";
import { isRunning } from "../rig/state.ts";
import { SubmissionRows } from "../rig/submission-row.tsx";
import { Timeline } from "../rig/timeline.tsx";

/** What the gate made of these submissions. Give it a new `key` when there is another. */
export function Verdicts({ rig, submissions }: { rig: string; submissions: readonly Submission[] }) {
  const { data } = useSubmissions(
    rig,
    submissions.map(({ id }) => id),
  );
  const trials = new Map(data?.flatMap((detail) => detail.trials).map((trial) => [trial.id, trial]));
  const waiting = data?.map(({ submission }) => submission).filter((one) => !one.endedAt && !isRunning(one)) ?? [];
  return (
    <>
      {waiting.length > 0 && <SubmissionRows rig={rig} submissions={waiting} />}
      {trials.size > 0 && <Timeline rig={rig} trials={[...trials.values()]} />}
      {submissions.toReversed().map(
        ({ id, state, failure }) =>
          failure && (
            <details key={id} class="fold">
              <summary>
                <span class="name">
                  <span class="quiet">#{id}</span> {failure.check ? `The check “${failure.check}”` : "The submission"}
                </span>
                <Badge state={state} />
              </summary>
              <div class="padded">
                <Evidence failure={failure} of={{ rig, id }} />
                {failure.paths.length > 0 && <pre>{failure.paths.join("\n")}</pre>}
              </div>
            </details>
          ),
      )}
    </>
  );
}
