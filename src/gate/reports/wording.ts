// All that the gate says on a forge. Its reader may have no Slipway, and no account on this machine.
import type { CommitStatus } from "../../forges/forge.ts";
import { clip, oneLine, printable, shortSha } from "../../host/values/text.ts";
import type { Report } from "../../store/queue/reports.ts";
import { headline, recordOf } from "../submissions/view.ts";
import type { Mask } from "./mask.ts";

export const MARKER = "<!-- slipway:card -->";

/** GitHub's limit, the lowest of the three. */
const DESCRIPTION_BYTES = 140;

const STATE_OF: Readonly<Record<Report["news"], CommitStatus["state"]>> = {
  queued: "pending",
  held: "pending",
  passed: "success",
  landed: "success",
  failed: "failure",
  conflict: "failure",
  withdrawn: "withdrawn",
  error: "error",
};

export function statusOf(report: Report, mask: Mask): CommitStatus {
  const { news, id } = report;
  const state = STATE_OF[news];
  const cause =
    state === "error" || news === "held" || news === "landed" ? report.failure?.summary.split("\n")[0] : undefined;
  const words = `Submission ${id} ${headline(recordOf({ ...report, state: news }))}${cause ? `: ${cause}` : ""}`;
  return { state, description: clip(oneLine(mask(words)), DESCRIPTION_BYTES) };
}

/** The fence is longer than any inside it. The indent is for GitLab, which looks for quick actions at a line's start. */
export function fenced(text: string): string {
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  const lines = printable(text).split("\n");
  return [`${fence}text`, ...lines.map((line) => `  ${line}`.trimEnd()), fence].join("\n");
}

function nextStep(report: Report, hasLabel: boolean): string {
  const again = `${hasLabel ? "label it again, or run" : "run"} \`slipway land --request ${report.request}\``;
  const code = report.failure?.code;
  if (report.state === "error")
    return `The work is not at fault. Ask whoever runs the gate to look at \`slipway wait ${report.id}\`; then ${again}.`;
  if (code === "unrelated_history") return `Put the changes on top of the target branch and push; then ${again}.`;
  if (report.state === "conflict") return `Merge the target branch in, resolve the conflicts and push; then ${again}.`;
  if (code === "clash") return `Merge the target branch in to see the failure, and push a fix; then ${again}.`;
  return `Push a fix; then ${again}.`;
}

export const landedNote = ({ head, commit }: Report, isWhole: boolean): string =>
  `**Slipway landed ${shortSha(head)}** as ${commit}. ${isWhole ? "The forge cannot show that as a merge, so this request reads as closed." : "This request has changed since, so it stays open."}`;

/** Whatever a user, a check or a remote wrote stands inside the fence. */
export function cardOf(report: Report, mask: Mask, hasLabel: boolean): string {
  const view = recordOf(report);
  const { item, id, head, failure, flaky, state, commit } = view;
  if (failure && (state === "landed" || state === "withdrawn")) {
    const title =
      state === "landed"
        ? `${shortSha(head)} landed as ${commit}, but not as it was tested.`
        : `Slipway took ${shortSha(head)} out of its queue.`;
    return `${MARKER}\n**${title}**\n\n${fenced(mask(`${failure.summary}\n${failure.hint}`))}`;
  }
  if (state === "landed")
    return `${MARKER}\n**Slipway landed ${shortSha(head)}** as ${commit}. The earlier failure no longer applies.`;
  const lines = [
    `${oneLine(item)} ${headline(view)}`,
    ...flaky.map((name) => `flaky: "${name}" has both passed and failed on these files.`),
    "",
    failure?.summary ?? "",
    ...(failure?.paths ?? []).map((path) => `  ${oneLine(path)}`),
  ];
  const log = failure?.check ? ` Where the gate runs, \`slipway log ${id}\` has the whole output.` : "";
  return [
    `${MARKER}\n**Slipway did not land ${shortSha(head)}.**`,
    fenced(mask(lines.join("\n"))),
    `${nextStep(report, hasLabel)}${log}`,
  ].join("\n\n");
}
