import type { WorkerStatus } from "../../../checks/remote/worker-status.ts";
import type { GateStatus } from "../../../gate/status.ts";
import { readTypedText } from "../../../host/files/files.ts";
import type { Host } from "../../../host/host.ts";
import { formatDuration } from "../../../host/values/duration.ts";
import { clip, oneLine, plural, shortSha } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";
import type { Terminal } from "../../terminal.ts";

type Row = GateStatus["submissions"][number];

/** How many ended submissions a person sees, and how many a script does. */
const ENDED = { text: 10, json: 100, all: -1 };

function detail({ state, step, commit, failure, waiting }: Row): string {
  if (state === "conflict" && failure?.paths.length) return failure.paths.join(", ");
  if (state === "failed") return failure?.check ?? "";
  if (state === "queued" && !step && waiting) return waiting.message;
  return step ?? (commit ? shortSha(commit) : (failure?.summary.split("\n")[0] ?? ""));
}

async function workersOf(host: Host, rigId: number): Promise<WorkerStatus | null> {
  // Spares every other `status` the code below, and the settings' parser.
  if (!readTypedText(host.paths.settings)?.includes("temporal")) return null;
  const { staysHere } = await import("../../../checks/remote/placement.ts");
  const { workersIfRemote } = await import("../../../checks/remote/worker-status.ts");
  return staysHere(host, rigId) ? null : workersIfRemote(host);
}

function describeWorkers(terminal: Terminal, { address, workers, problem }: WorkerStatus): string {
  if (problem) return `${terminal.paint("yellow", problem.message)}\n${problem.hint}`;
  return clip(`${plural(workers?.length ?? 0, "worker")} at ${address}: ${workers?.join(", ")}`, 300);
}

export const status: Command<{ all?: boolean }> = {
  name: "status",
  summary: "Show the queue, the last verdicts and the runner",
  description: `It lists every open submission, and the last ${ENDED.text} that ended (${ENDED.json} with --json). When checks run remotely, it names the workers, or says that there is no server or no worker.`,
  options: { "--all": "list every submission that has ended" },
  examples: ["slipway status", "slipway status --json"],
  async run({ host, rig, terminal, options: { all, json } }) {
    const { gateStatus } = await import("../../../gate/status.ts");
    const chosen = await rig();
    const queue = gateStatus(host, chosen, all ? ENDED.all : json ? ENDED.json : ENDED.text);
    const data = { ...queue, remote: await workersOf(host, chosen.id) };
    if (json) return { data };
    const { formatTable } = await import("../../table.ts");
    const { STYLE_OF } = await import("./card.ts");
    const runner = data.runner ? `runner ${data.runner.pid}` : "no runner";
    const paused = data.paused ? `, ${terminal.paint("yellow", "paused")}` : "";
    const workers = data.remote ? `\n${describeWorkers(terminal, data.remote)}` : "";
    const title = `${terminal.paint("bold", data.rig)}: ${data.branch} at generation ${data.generation}, ${runner}${paused}${workers}`;
    if (data.submissions.length === 0) return { data, text: title, hint: "Nothing has been submitted yet." };
    const rows = data.submissions.map((row) => [
      String(row.id),
      clip(oneLine(row.item), 40) + (row.target === data.branch ? "" : ` → ${row.target}`),
      terminal.paint(STYLE_OF[row.state], row.state),
      formatDuration(Date.now() - Date.parse(row.createdAt)),
      clip(detail(row), 70),
    ]);
    const held = data.submissions.find(({ state }) => state === "held")?.failure;
    const { requests = [], reason } = data.reportsBehind ?? {};
    const behind = reason
      ? `\n${terminal.paint("yellow", `Reports to ${plural(requests.length, "request")} are behind:`)} ${reason}`
      : "";
    const text = `${title}\n${formatTable(terminal, ["ID", "ITEM", "STATE", "AGE", "DETAIL"], rows)}${behind}`;
    return { data, text, hint: held ? `Held: ${held.summary.split("\n")[0]}\n${held.hint}` : undefined };
  },
};
