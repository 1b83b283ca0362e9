import { AuditLog } from "../../rigs/guard/audit-log.ts";
import type { Context } from "../context.ts";

/** Records a control in the audit log. A call with a submitter has come through the guard, which has recorded it. */
export async function audited<T>(
  context: Context,
  tool: string,
  details: Record<string, unknown>,
  control: () => Promise<T>,
): Promise<T> {
  if (context.submitter) return control();
  const actor = { rig: (await context.rig()).name, profile: null, role: null };
  return new AuditLog(context.host, actor).around({ tool, details }, control);
}
