import type { Change } from "../../http/shapes.ts";
import { Panel } from "../parts/panel.tsx";
import { When } from "../parts/when.tsx";

/** The feedback so far, and the approval that ended it. `onChoose` shows a task. */
export function Rounds({ change: { feedback, approval }, onChoose }: { change: Change; onChoose(key: string): void }) {
  if (feedback.length === 0 && !approval) return null;
  return (
    <Panel title="Rounds">
      <ol class="rows">
        {feedback.map(({ stage, text, task, at }, index) => (
          <li key={at}>
            <div class="row">
              <span class="name">
                {index + 1}. Feedback on the {stage === "plan" ? "plan" : "result"}
              </span>
              <When at={at} />
              {task && (
                <button
                  type="button"
                  class="button small end"
                  aria-label={`Show its work, round ${index + 1}`}
                  onClick={() => onChoose(task)}
                >
                  Show its work
                </button>
              )}
            </div>
            <p class="typed">{text}</p>
          </li>
        ))}
        {approval && (
          <li>
            <div class="row">
              <span class="name">Approved by {approval.by}</span>
              <When at={approval.at} />
            </div>
          </li>
        )}
      </ol>
    </Panel>
  );
}
