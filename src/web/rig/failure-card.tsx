import type { ComponentChildren } from "preact";
import type { Failure } from "../../http/shapes.ts";
import type { Tone } from "../parts/badge.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";

export function titleOf({ code, check, paths }: Failure): string {
  if (code === "needs_approval") return "It waits for approval";
  if (code === "target_red") return `The target itself fails “${check}”`;
  if (code === "target_policy_invalid") return "The target's slipway.toml is broken";
  if (code === "canonical_rewound") return "The target has lost a landing";
  if (code === "tree_differs") return "The target got a tree that was not tested";
  return check ? `The check “${check}” failed` : paths.length > 0 ? "It has conflicts" : "It has not landed";
}

/** `children` stand in for the hint, where that is out of date. */
export const FailureCard = (props: { failure: Failure; tone?: Tone; children?: ComponentChildren }) => {
  const { failure, tone = "bad", children } = props;
  return (
    <Notice tone={tone} title={titleOf(failure)}>
      {failure.check || failure.summary.includes("\n") ? (
        <pre>{failure.summary}</pre>
      ) : (
        <Prose text={failure.summary} />
      )}
      {failure.paths.length > 0 && <pre>{failure.paths.join("\n")}</pre>}
      {children || <Prose text={failure.hint} />}
    </Notice>
  );
};
