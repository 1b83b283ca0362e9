import { resolve } from "node:path";
import { audit } from "../../rigs/audit/audit.ts";
import type { Context } from "../context.ts";

export interface AuditInput {
  readonly folders: readonly string[];
  readonly intent?: string;
  readonly city?: string;
}

export function auditRigs({ host, cwd }: Context, input: AuditInput) {
  const [intent, city] = [input.intent, input.city].map((path) => path && resolve(cwd, path));
  const folders = input.folders.map((folder) => resolve(cwd, folder));
  return audit(host, folders, { intent, city });
}
