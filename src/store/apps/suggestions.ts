import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

export interface Ranking {
  /** Empty when the last attempt failed. */
  readonly goals: string[];
  readonly attempts: number;
}

export function rankingOf(host: Host, projectId: string, generation: number): Ranking | undefined {
  const sql = "SELECT goals, attempts FROM rankings WHERE projectId = ? AND generation = ?";
  return database(host).get<Ranking>(sql, projectId, generation);
}

/** Also forgets earlier generations, to which a project never returns. */
export function saveRanking(host: Host, projectId: string, generation: number, goals: readonly string[]): void {
  database(host).run("DELETE FROM rankings WHERE projectId = ? AND generation < ?", projectId, generation);
  database(host).run(
    `INSERT INTO rankings (projectId, generation, goals) SELECT id, ?, ? FROM projects WHERE id = ?
     ON CONFLICT DO UPDATE SET goals = excluded.goals, attempts = attempts + 1`,
    generation,
    goals,
    projectId,
  );
}

/** Counts one call unless the day has had `cap`. One statement, so processes cannot overshoot between them. */
export const claimRankingCall = (host: Host, day: string, cap: number): boolean =>
  database(host).run(
    "INSERT INTO ranking_calls VALUES (?, 1) ON CONFLICT DO UPDATE SET calls = calls + 1 WHERE calls < ?",
    day,
    cap,
  ) > 0;
