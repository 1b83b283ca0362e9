// One row for each call of a change's model or agent, with what that call has reported so far.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

export interface Tokens {
  /** With those that were read from a cache or written to one. */
  readonly input: number;
  /** The part of `input` that was read from a cache. */
  readonly cached: number;
  /** With reasoning. */
  readonly output: number;
}

export interface Cost {
  readonly amount: number;
  /** Such as `USD`, or `credits`. */
  readonly currency: string;
}

export interface Call {
  readonly id: number;
  readonly changeId: number;
  /** Null for the planner's. */
  readonly taskId: number | null;
  readonly tokens: Tokens | null;
  readonly cost: Cost | null;
}

export const insertCall = (host: Host, fields: Pick<Call, "changeId" | "taskId">): Call =>
  database(host).insert<Call>("calls", fields);

export const updateCall = (host: Host, id: number, fields: Pick<Call, "tokens" | "cost">): void =>
  database(host).update<Call>("calls", id, fields);

export const callsOfChange = (host: Host, changeId: number): Call[] =>
  database(host).all<Call>("SELECT * FROM calls WHERE changeId = ? ORDER BY id", changeId);

export const callsOfTask = (host: Host, taskId: number): Call[] =>
  database(host).all<Call>("SELECT * FROM calls WHERE taskId = ? ORDER BY id", taskId);
