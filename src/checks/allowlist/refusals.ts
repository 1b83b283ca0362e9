// How refused hosts are worded, in a step's log and in the failure card.
import { clip } from "../../host/values/text.ts";
import type { Step, StepOptions, StepResult } from "../executors/executor.ts";

export const MOST_REFUSED = 20;

/** The log's last line. */
export const refusalNote = (refused: readonly string[]): string =>
  `\n[slipway: refused ${refused.join(", ")}: not in this step's \`network\` list]\n`;

/** Names the refused hosts in the step's log and in its result. */
export function withRefusals(
  result: StepResult,
  refused: readonly string[],
  output: StepOptions["output"],
): StepResult {
  if (refused.length === 0) return result;
  output(Buffer.from(refusalNote(refused)));
  return result.kind === "exited" || result.kind === "timed-out" ? { ...result, refused } : result;
}

/** What a failed step's list of hosts may have to do with it: a sentence to follow another, or nothing. */
export function hostListSentence({ network }: Pick<Step, "network">, refused: readonly string[] | undefined): string {
  if (typeof network === "boolean") return "";
  return refused
    ? ` It was refused ${clip(refused.join(", "), 600)}, which its \`network\` list in slipway.toml does not allow.`
    : " It had only its `network` list of hosts, through a proxy. A program that ignores HTTPS_PROXY, as `fetch` in Node 20 does, reaches none of them.";
}
