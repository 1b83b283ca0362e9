import type { SubmissionView } from "../../../gate/submissions/view.ts";
import { oneLine } from "../../../host/values/text.ts";
import { type CheckInput, check } from "../../../operations/gate/check.ts";
import type { Run } from "../../command.ts";
import { verdictAnswer, whereToFix } from "./card.ts";
import { withProgress } from "./progress.ts";

function appliedLines(applied: readonly string[], left: readonly string[]): string[] {
  if (applied.length + left.length === 0) return ["There was nothing to apply."];
  return [
    ...applied.map((path) => `applied: ${oneLine(path)}`),
    ...left.map((path) => `not applied: ${oneLine(path)}`),
  ];
}

export const run: Run<CheckInput> = async (cli) => {
  const {
    terminal,
    args: [item],
    options,
  } = cli;
  let last!: SubmissionView;
  const data = await withProgress(terminal, ({ onProgress }) =>
    check(
      cli,
      { ...options, item },
      {
        onProgress(progress) {
          last = progress.submission;
          onProgress(progress);
        },
      },
    ),
  );
  const { applied, left = [], passed } = data;
  const answer = verdictAnswer(terminal, last);
  const text = [...(applied ? appliedLines(applied, left) : []), answer.text].join("\n");
  const commit = applied?.[0] && passed ? "Look over the applied changes, commit them, and land." : undefined;
  return { ...answer, data, text, hint: commit ?? whereToFix(cli, last) };
};
