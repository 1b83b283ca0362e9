import { plural, shortSha } from "../../../host/values/text.ts";
import type { ListedWorkspace } from "../../../workspaces/list.ts";
import type { RequestView } from "../../../workspaces/requests/offer.ts";
import type { Command } from "../../command.ts";

function stateOf({ problem, conflicts, dirty }: ListedWorkspace): string {
  if (problem) return "unfit";
  return [dirty ? "dirty" : "clean", ...(conflicts.length > 0 ? [plural(conflicts.length, "conflict")] : [])].join(
    ", ",
  );
}

const requestCell = (request: RequestView | undefined): string =>
  request ? `#${request.number} ${request.state === "open" && request.draft ? "draft" : request.state}` : "-";

export const list: Command<{ fetch?: boolean; kept?: boolean; requests?: boolean }> = {
  name: "list",
  summary: "Show the workspaces, and how each stands against its target",
  options: {
    "--fetch": "ask a canonical on the network for its tip first",
    "--requests": "ask the forge for the state of each workspace's request",
    "--kept": "show the removed workspaces that `restore` can bring back",
  },
  examples: ["slipway list", "slipway list --kept"],
  async run({ bind, host, terminal, options }) {
    const { listKept, listWorkspaces } = await import("../../../workspaces/list.ts");
    const table = async (heading: string[], rows: string[][]): Promise<string | undefined> =>
      options.json || rows.length === 0
        ? undefined
        : (await import("../../table.ts")).formatTable(terminal, heading, rows);
    if (options.kept) {
      const kept = listKept(await bind());
      const rows = kept.map(({ id, item, head, keptUntil }) => [String(id), item, shortSha(head ?? "-"), keptUntil]);
      const hint = kept.length > 0 ? "Bring one back with `slipway restore <item>`." : "Nothing is kept.";
      return { data: { kept }, text: await table(["ID", "ITEM", "HEAD", "KEPT UNTIL"], rows), hint };
    }
    const binding = await bind();
    const requests =
      options.requests && (await (await import("../../../workspaces/requests/states.ts")).requestStates(binding));
    const workspaces = await listWorkspaces(binding, options);
    for (const { problem } of workspaces) if (problem) host.warn(problem);
    const hasStacks = workspaces.some(({ parent }) => parent !== null);
    const rows = workspaces.map((workspace) => {
      const { item, ahead, behind, agent, port, path } = workspace;
      const request = requests ? [requestCell(requests.get(item))] : [];
      const parent = hasStacks ? [workspace.parent ?? "-"] : [];
      return [
        item,
        ...parent,
        stateOf(workspace),
        ...request,
        String(ahead),
        String(behind),
        agent ?? "-",
        String(port),
        path,
      ];
    });
    return {
      data: {
        workspaces: requests
          ? workspaces.map((one) => ({ ...one, request: requests.get(one.item) ?? null }))
          : workspaces,
      },
      text: await table(
        [
          "ITEM",
          ...(hasStacks ? ["PARENT"] : []),
          "STATE",
          ...(requests ? ["REQUEST"] : []),
          "AHEAD",
          "BEHIND",
          "AGENT",
          "PORT",
          "PATH",
        ],
        rows,
      ),
      hint: workspaces.length > 0 ? undefined : "There are no workspaces. Make one with `slipway start <item>`.",
    };
  },
};
