import { formatDuration } from "../../../host/values/duration.ts";
import { clip, oneLine, plural, shortSha } from "../../../host/values/text.ts";
import { status } from "../../../operations/gate/status.ts";
import type { Run } from "../../command.ts";
import { formatTable } from "../../table.ts";
import type { Terminal } from "../../terminal.ts";
import { STYLE_OF } from "./state-styles.ts";

type Status = Awaited<ReturnType<typeof status>>;
type Row = Status["submissions"][number];

/** How many ended submissions a person sees. */
const ENDED = 10;

function detail({ state, step, commit, failure, waiting, revertedBy }: Row): string {
  if (revertedBy) return `${shortSha(commit ?? "")}, reverted by ${revertedBy}`;
  if (state === "conflict" && failure?.paths.length) return failure.paths.join(", ");
  if (state === "failed") return failure?.check ?? "";
  if (waiting && (state === "testing" || (state === "queued" && !step))) return waiting.message.split("\n")[0] ?? "";
  return step ?? (commit ? shortSha(commit) : (failure?.summary.split("\n")[0] ?? ""));
}

function describeWorkers(terminal: Terminal, { address, workers, problem }: NonNullable<Status["remote"]>): string {
  if (problem) return `${terminal.paint("yellow", problem.message)}\n${problem.hint}`;
  return clip(`${plural(workers?.length ?? 0, "worker")} at ${address}: ${workers?.join(", ")}`, 300);
}

export const run: Run<{ all?: boolean }> = async (cli) => {
  const {
    terminal,
    options: { all, json },
  } = cli;
  const data = await status(cli, { all, ended: json ? undefined : ENDED });
  if (json) return { data };
  const runner = data.runner ? `runner ${data.runner.pid}` : "no runner";
  const paused = data.paused ? `, ${terminal.paint("yellow", "paused")}` : "";
  const workers = data.remote ? `\n${describeWorkers(terminal, data.remote)}` : "";
  const failures = [data.red, data.audit?.failure]
    .map((failed) => (failed ? `\n${terminal.paint("red", failed.message)}\n${failed.hint}` : ""))
    .join("");
  const hooks = data.hookProblems
    .map(({ message, hint }) => `\n${terminal.paint("yellow", message)}\n${hint}`)
    .join("");
  const limited = data.forgePause ? `\n${terminal.paint("yellow", data.forgePause.message)}` : "";
  const changes = data.waitingChanges
    .map(({ id, awaiting }) => `\n${terminal.paint("yellow", `Change ${id} waits for approval of its ${awaiting}.`)}`)
    .join("");
  const title = `${terminal.paint("bold", data.rig)}: ${data.branch} at generation ${data.generation}, ${runner}${paused}${workers}${failures}${limited}${hooks}${changes}`;
  if (data.submissions.length === 0) return { data, text: title, hint: "Nothing has been submitted yet." };
  const rows = data.submissions.map((row) => [
    String(row.id),
    clip(oneLine(row.item), 40) + (row.target === data.branch ? "" : ` → ${row.target}`),
    terminal.paint(STYLE_OF[row.state], row.state) +
      (row.endedAt || row.priority === "normal" ? "" : ` (${row.priority})`),
    formatDuration(Date.now() - Date.parse(row.createdAt)),
    clip(detail(row), 70),
  ]);
  const held = data.submissions.find(({ state }) => state === "held")?.failure;
  const { requests = [], reason } = data.reportsBehind ?? {};
  const behind = reason
    ? `\n${terminal.paint("yellow", `Reports to ${plural(requests.length, "request")} are behind:`)} ${reason}`
    : "";
  const text = `${title}\n${await formatTable(terminal, ["ID", "ITEM", "STATE", "AGE", "DETAIL"], rows)}${behind}`;
  return { data, text, hint: held ? `Held: ${held.summary.split("\n")[0]}\n${held.hint}` : undefined };
};
