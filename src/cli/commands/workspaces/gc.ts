import { oneLine } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";

export const gc: Command<{ dryRun?: boolean }> = {
  name: "gc",
  summary: "Remove the workspaces whose work has landed",
  description:
    "Takes only those that landed a commit of their own and have been clean and idle for 10 minutes, and says why it kept each other one.",
  options: { "--dry-run": "say what it would remove, and remove nothing" },
  examples: ["slipway gc --dry-run", "slipway gc"],
  async run({ bind, terminal, options: { dryRun = false } }) {
    const { reapWorkspaces } = await import("../../../workspaces/finish/gc.ts");
    const { removed, kept } = await reapWorkspaces(await bind(), { dryRun });
    const lines = [
      ...removed.map((item) => `${terminal.paint("green", dryRun ? "would remove" : "removed")} "${oneLine(item)}"`),
      ...kept.map(({ reason }) => `${terminal.paint("dim", "kept:")} ${oneLine(reason)}`),
    ];
    return {
      data: { removed, kept, dryRun },
      text: lines.join("\n") || "There are no workspaces.",
      hint: removed.length > 0 && !dryRun ? "`slipway restore <item>` brings one back for 7 days." : undefined,
    };
  },
};
