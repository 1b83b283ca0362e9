import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import { rigById } from "../repositories/rigs.ts";
import type { Intent, Landing } from "./landings.ts";

export interface CountedLanding extends Landing {
  readonly generation: number;
  /** The items of its submissions, with commas between. A rollback has none. */
  readonly items: string | null;
}

const COUNTED = `SELECT *, (
    SELECT group_concat(item, ', ') FROM json_each(members) AS member
    JOIN submissions ON submissions.id = json_extract(member.value, '$.id')
  ) AS items FROM landings WHERE rigId = ? AND generation`;

/** The landings on a rig's own branch, newest first. */
export const countedLandings = (host: Host, rigId: number): CountedLanding[] =>
  database(host).all<CountedLanding>(`${COUNTED} IS NOT NULL ORDER BY generation DESC`, rigId);

export const landingOfGeneration = (host: Host, rigId: number, generation: number): CountedLanding | undefined =>
  database(host).get<CountedLanding>(`${COUNTED} = ?`, rigId, generation);

/** Records the intent to push a rollback, unless the rig has left the expected generation. A pause holds only the queue. */
export function intendRollback(
  host: Host,
  fields: Pick<Intent, "rigId" | "target" | "base" | "commit" | "tree"> & { readonly restores: number },
  expected: number,
): Landing | undefined {
  return database(host).transaction(() => {
    if (rigById(host, fields.rigId)?.generation !== expected) return undefined;
    return database(host).insert<Landing>("landings", {
      ...fields,
      members: [],
      state: "pushing",
      createdAt: Date.now(),
    });
  });
}

/** Rollbacks whose push is under way, or has no known outcome. */
export const unsettledRollbacks = (host: Host): Landing[] =>
  database(host).all<Landing>(
    "SELECT * FROM landings INDEXED BY unsettledLandings WHERE state IN ('pushing', 'doubtful') AND restores IS NOT NULL",
  );

/** The rollbacks that came after a generation, newest first. */
const rollbacksAfter = (host: Host, rigId: number, generation: number) =>
  database(host).all<{ generation: number; restores: number }>(
    `SELECT generation, restores FROM landings INDEXED BY rollbacks
     WHERE rigId = ? AND restores IS NOT NULL AND generation > ? ORDER BY generation DESC`,
    rigId,
    generation,
  );

/** The rollback that keeps a generation's work out of a later one. Another rollback can bring that work back. */
export function undoingRollback(host: Host, rigId: number, landedAs: number, later = Infinity): number | undefined {
  let newest = later;
  for (const { generation, restores } of rollbacksAfter(host, rigId, landedAs)) {
    if (generation > newest) continue;
    if (restores < landedAs) return generation;
    newest = restores;
  }
  return undefined;
}
