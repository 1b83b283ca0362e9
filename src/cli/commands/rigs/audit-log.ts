import { type AuditLogInput, auditLog } from "../../../operations/rigs/audit-log.ts";
import type { Run } from "../../command.ts";
import { formatTable } from "../../table.ts";

export const run: Run<AuditLogInput> = async (cli) => {
  const { entries } = await auditLog(cli, cli.options);
  if (entries.length === 0) return { data: { entries }, hint: "The audit log has no such entry." };
  const rows = entries.map((entry) => [
    entry.at.replace(/\.\d+/, ""),
    ...[entry.rig, entry.profile, entry.agent].map((name) => name ?? "-"),
    entry.tool,
    entry.outcome,
    [...Object.entries(entry.details).map(([key, value]) => `${key}=${JSON.stringify(value)}`), entry.message ?? ""]
      .join(" ")
      .trim(),
  ]);
  const heading = ["TIME", "RIG", "PROFILE", "AGENT", "TOOL", "OUTCOME", "DETAILS"];
  return { data: { entries }, text: await formatTable(cli.terminal, heading, rows) };
};
