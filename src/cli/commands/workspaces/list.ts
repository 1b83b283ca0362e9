import { plural, shortSha } from "../../../host/values/text.ts";
import { kept, type Listed, type ListInput, list } from "../../../operations/workspaces/list.ts";
import type { Run } from "../../command.ts";
import { formatTable } from "../../table.ts";

function stateOf({ problem, conflicts, dirty }: Listed): string {
  if (problem) return "unfit";
  return [dirty ? "dirty" : "clean", ...(conflicts.length > 0 ? [plural(conflicts.length, "conflict")] : [])].join(
    ", ",
  );
}

const requestCell = (request: Listed["request"]): string =>
  request ? `#${request.number} ${request.state === "open" && request.draft ? "draft" : request.state}` : "-";

const COLUMNS: Readonly<Record<string, (workspace: Listed) => string>> = {
  ITEM: ({ item }) => item,
  PARENT: ({ parent }) => parent ?? "-",
  STATE: stateOf,
  REQUEST: ({ request }) => requestCell(request),
  AHEAD: ({ ahead }) => String(ahead),
  BEHIND: ({ behind }) => String(behind),
  AGENT: ({ agent }) => agent ?? "-",
  PORT: ({ port }) => String(port),
  PATH: ({ path }) => path,
};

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
  const hidden = { PARENT: workspaces.every(({ parent }) => parent === null), REQUEST: !options.requests };
  const columns = Object.entries(COLUMNS).filter(([title]) => !hidden[title as keyof typeof hidden]);
  const rows = workspaces.map((workspace) => columns.map(([, cell]) => cell(workspace)));
  return {
    data,
    text: await table(
      columns.map(([title]) => title),
      rows,
    ),
    hint: rows.length > 0 ? undefined : "There are no workspaces. Make one with `slipway start <item>`.",
  };
};
