import { oneLine } from "../../../host/values/text.ts";
import { gc } from "../../../operations/workspaces/gc.ts";
import type { Run } from "../../command.ts";

export const run: Run<{ dryRun?: boolean }> = async (cli) => {
  const { terminal } = cli;
  const data = await gc(cli, cli.options);
  const { removed, kept, dryRun } = data;
  const lines = [
    ...removed.map((item) => `${terminal.paint("green", dryRun ? "would remove" : "removed")} "${oneLine(item)}"`),
    ...kept.map(({ reason }) => `${terminal.paint("dim", "kept:")} ${oneLine(reason)}`),
  ];
  return {
    data,
    text: lines.join("\n") || "There are no workspaces.",
    hint: removed.length > 0 && !dryRun ? "`slipway restore <item>` brings one back for 7 days." : undefined,
  };
};
