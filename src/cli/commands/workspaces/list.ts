import { inQuotes, plural, shortSha, someOf } from "../../../host/values/text.ts";
import { kept, type Listed, type ListInput, list } from "../../../operations/workspaces/list.ts";
import type { Run } from "../../command.ts";
import { asStacks } from "../../stacks.ts";
import { formatTable } from "../../table.ts";

function stateOf({ problem, conflicts, dirty }: Listed): string {
  if (problem) return "unfit";
  return [dirty ? "dirty" : "clean", ...(conflicts.length > 0 ? [plural(conflicts.length, "conflict")] : [])].join(
    ", ",
  );
}

const requestCell = (request: Listed["request"]): string =>
  request ? `#${request.number} ${request.state === "open" && request.draft ? "draft" : request.state}` : "-";

const COLUMNS: Readonly<Record<string, (workspace: Listed & { lead: string }) => string>> = {
  ITEM: ({ lead, item }) => lead + item,
  PARENT: ({ parent }) => parent ?? "-",
  STATE: stateOf,
  SUBMISSION: ({ submission }) => (submission ? `${submission.id} ${submission.state}` : "-"),
  OVERLAPS: ({ overlaps = [] }) => someOf(overlaps.map(({ item }) => item)) || "-",
  REQUEST: ({ request }) => requestCell(request),
  AHEAD: ({ ahead }) => String(ahead),
  BEHIND: ({ behind }) => String(behind),
  AGENT: ({ agent }) => agent ?? "-",
  PORT: ({ port }) => String(port),
  PATH: ({ path }) => path,
};

const OVERLAPS_TOLD = 10;

/** Each pair once. */
function overlapLines(workspaces: readonly Listed[]): string {
  const places = new Map(workspaces.map(({ item }, place) => [item, place]));
  const lines = workspaces.flatMap(({ item, overlaps = [] }, place) =>
    overlaps
      .filter((other) => (places.get(other.item) ?? 0) > place)
      .map((other) => `${inQuotes(item)} and ${inQuotes(other.item)} would conflict in: ${someOf(other.paths)}.`),
  );
  const rest = lines.length > OVERLAPS_TOLD ? [`\`--json\` gives all ${lines.length} overlaps.`] : [];
  return [...lines.slice(0, OVERLAPS_TOLD), ...rest].join("\n");
}

export const run: Run<ListInput & { kept?: boolean }> = async (cli) => {
  const { host, terminal, options } = cli;
  const table = async (heading: string[], rows: string[][]) =>
    options.json || rows.length === 0 ? undefined : formatTable(terminal, heading, rows);
  if (options.kept) {
    const data = await kept(cli);
    const rows = data.kept.map(({ id, item, head, keptUntil }) => [String(id), item, shortSha(head ?? "-"), keptUntil]);
    const hint = rows.length > 0 ? "Bring one back with `slipway restore <item>`." : "Nothing is kept.";
    return { data, text: await table(["ID", "ITEM", "HEAD", "KEPT UNTIL"], rows), hint };
  }
  const data = await list(cli, options);
  const { workspaces } = data;
  for (const { problem } of workspaces) if (problem) host.warn(problem);
  const hidden = {
    PARENT: workspaces.every(({ parent }) => parent === null),
    SUBMISSION: workspaces.every(({ submission }) => submission === null),
    OVERLAPS: workspaces.every(({ overlaps }) => !overlaps?.length),
    REQUEST: !options.requests,
  };
  const columns = Object.entries(COLUMNS).filter(([title]) => !hidden[title as keyof typeof hidden]);
  const rows = asStacks(workspaces).map((workspace) => columns.map(([, cell]) => cell(workspace)));
  return {
    data,
    text: await table(
      columns.map(([title]) => title),
      rows,
    ),
    hint: rows.length > 0 ? overlapLines(workspaces) : "There are no workspaces. Make one with `slipway start <item>`.",
  };
};
