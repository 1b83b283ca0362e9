import type { ComponentChildren } from "preact";
import type { Failure } from "../../http/shapes.ts";
import { withoutFolder } from "../format.ts";
import { submissionPath } from "../live/resources.ts";
import type { Tone } from "../parts/badge.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { Screenshot } from "../parts/screenshot.tsx";

export function titleOf({ code, check, paths }: Failure): string {
  if (code === "needs_approval") return "It waits for approval";
  if (code === "target_red") return `The target itself fails “${check}”`;
  if (code === "target_policy_invalid") return "The target's slipway.toml is broken";
  if (code === "canonical_rewound") return "The target has lost a landing";
  if (code === "tree_differs") return "The target got a tree that was not tested";
  return check ? `The check “${check}” failed` : paths.length > 0 ? "It has conflicts" : "It has not landed";
}

interface Judged {
  readonly failure: Failure;
  /** The submission that got it, if it came from the gate. */
  readonly of?: { readonly rig: string; readonly id: number };
}

/** What a check printed, and beside that the page on which the browser check stopped. */
export const Evidence = ({ failure: { check, summary }, of }: Judged) => (
  <div class="evidence">
    <pre>{withoutFolder(summary)}</pre>
    {of && check === "browser" && (
      <Screenshot
        key={of.id}
        path={`${submissionPath(of.rig, of.id)}/screenshot`}
        name="from the browser check"
        caption={summary.includes("last page that worked") ? "The last page that worked" : "The page where it failed"}
      />
    )}
  </div>
);

/** `children` stand in for the hint, where that is out of date. */
export const FailureCard = (props: Judged & { tone?: Tone; children?: ComponentChildren }) => {
  const { failure, of, tone = "bad", children } = props;
  return (
    <Notice tone={tone} title={titleOf(failure)}>
      {failure.check || failure.summary.includes("\n") ? (
        <Evidence failure={failure} of={of} />
      ) : (
        <Prose text={failure.summary} />
      )}
      {failure.paths.length > 0 && <pre>{failure.paths.join("\n")}</pre>}
      {children || <Prose text={failure.hint} />}
    </Notice>
  );
};
