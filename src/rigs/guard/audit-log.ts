import { EXIT, explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { clip, withoutCredentials } from "../../host/values/text.ts";
import { hasRecords } from "../../store/database/database.ts";
import {
  type AuditFilter,
  type AuditRecord,
  auditRecords,
  type Ending,
  endAuditRecord,
  insertAuditRecord,
} from "../../store/repositories/audit-log.ts";

export type Actor = Pick<AuditRecord, "rig" | "profile" | "role">;

export interface AuditedCall {
  readonly tool: string;
  readonly agent?: string;
  readonly claim?: object;
  readonly details?: Record<string, unknown>;
}

export type AuditEntry = Omit<AuditRecord, "at" | "details"> & { at: string; details: Record<string, unknown> };

const TEXT_BYTES = 1000;

const storable = (text: string): string => clip(withoutCredentials(text), TEXT_BYTES);

function endingOf(thrown: unknown): Ending {
  const { exit, code, message } = explain(thrown);
  return { outcome: exit === EXIT.refused ? "refused" : "failed", code, message: storable(message) };
}

export class AuditLog {
  constructor(
    readonly host: Host,
    readonly actor: Actor,
  ) {}

  #insert({ tool, agent, claim, details }: AuditedCall, ending: Ending): number {
    return insertAuditRecord(this.host, {
      ...this.actor,
      ...ending,
      tool: storable(tool),
      agent: agent === undefined ? null : storable(agent),
      details: JSON.parse(JSON.stringify({ ...details, ...claim }), (_, value: unknown) =>
        typeof value === "string" ? storable(value) : value,
      ),
    });
  }

  /** What has already happened is answered truly, even when it cannot be recorded. */
  #afterwards(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.host.warn(`The audit log could not be written: ${explain(error).message}`);
    }
  }

  stopped(call: AuditedCall, error: unknown): void {
    this.#afterwards(() => this.#insert(call, endingOf(error)));
  }

  /** The entry is written first: if that fails, `body` does not run. */
  async around<T>(call: AuditedCall, body: () => Promise<T>): Promise<T> {
    const id = this.#insert(call, { outcome: "started", code: null, message: null });
    try {
      const result = await body();
      this.#afterwards(() => endAuditRecord(this.host, id, { outcome: "done", code: null, message: null }));
      return result;
    } catch (error) {
      this.#afterwards(() => endAuditRecord(this.host, id, endingOf(error)));
      throw error;
    }
  }
}

export const readAuditLog = (host: Host, filter: AuditFilter): AuditEntry[] =>
  (hasRecords(host) ? auditRecords(host, filter) : []).map((record) => ({
    ...record,
    at: new Date(record.at).toISOString(),
  }));
