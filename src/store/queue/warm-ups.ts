import type { Host } from "../../host/host.ts";
import { DAY } from "../../host/values/duration.ts";
import { database } from "../database/database.ts";
import type { Failure } from "./submissions.ts";

/** One `slipway warm`, which the runner carries out. */
export interface WarmUp {
  readonly id: number;
  readonly rigId: number;
  /** The trial of the tip, if a cache had to be built. */
  readonly trialId: number | null;
  readonly failure: Failure | null;
  readonly endedAt: number | null;
}

export function insertWarmUp(host: Host, rigId: number): WarmUp {
  database(host).run("DELETE FROM warmUps WHERE endedAt < ?", Date.now() - DAY);
  return database(host).insert<WarmUp>("warmUps", { rigId });
}

export const updateWarmUp = (host: Host, id: number, fields: Partial<WarmUp>): void =>
  database(host).update<WarmUp>("warmUps", id, fields);

export const warmUpById = (host: Host, id: number): WarmUp | undefined =>
  database(host).get<WarmUp>("SELECT * FROM warmUps WHERE id = ?", id);

export const openWarmUps = (host: Host): WarmUp[] =>
  database(host).all<WarmUp>("SELECT * FROM warmUps WHERE endedAt IS NULL ORDER BY id");
