import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import { note, refreshNotes } from "../database/notes.ts";

export type Destinations = Readonly<Record<"fetch" | "push", readonly string[]>>;

export interface Rig {
  readonly id: number;
  readonly name: string;
  readonly path: string;
  readonly identity: string;
  /** The canonical's address, without credentials. */
  readonly url: string;
  readonly branch: string;
  /** The HEAD that Slipway last recorded. */
  readonly head: string;
  /** Set while a fast-forward is under way, so that a crash in it is not mistaken for a foreign move. */
  readonly nextHead: string | null;
  readonly hosted: boolean;
  /** The client that `init` ran in. */
  readonly client: string | null;
  /** Where git's rules led at the last `rig add` or `rig sync`. */
  readonly destinations: Destinations;
  readonly paused: boolean;
  readonly generation: number;
  readonly createdAt: number;
}

export const allRigs = (host: Host): Rig[] => database(host).all<Rig>("SELECT * FROM rigs ORDER BY name");

export const rigById = (host: Host, id: number): Rig | undefined =>
  database(host).get<Rig>("SELECT * FROM rigs WHERE id = ?", id);

export const rigByName = (host: Host, name: string): Rig | undefined =>
  database(host).get<Rig>("SELECT * FROM rigs WHERE name = ?", name);

export function updateRig(host: Host, id: number, fields: Partial<Rig>): void {
  database(host).update<Rig>("rigs", id, fields);
  // What moves with every landing is read from git in a rebuild.
  if (Object.keys(fields).some((name) => !["head", "nextHead", "generation"].includes(name))) note(host, "rigs", id);
}

export type NewRig = Pick<Rig, "name" | "path" | "identity" | "url" | "branch" | "head" | "hosted" | "client">;

/** A rig that comes back goes on counting, so that no generation names two commits. */
export function insertRig(host: Host, rig: NewRig): Rig {
  const sql = "SELECT generation FROM removed_rigs WHERE identity = ? AND branch = ?";
  const former = database(host).get<Pick<Rig, "generation">>(sql, rig.identity, rig.branch);
  const added = database(host).insert<Rig>("rigs", {
    ...rig,
    generation: former?.generation ?? 0,
    createdAt: Date.now(),
  });
  note(host, "rigs", added.id);
  return added;
}

/** Deletes a rig and all its records but its generation, unless `guard` throws. Nothing can be added between the two. */
export function deleteRig(host: Host, id: number, guard: () => void): void {
  database(host).transaction(() => {
    guard();
    database(host).run("REPLACE INTO removed_rigs SELECT identity, branch, generation FROM rigs WHERE id = ?", id);
    database(host).run("DELETE FROM rigs WHERE id = ?", id);
    refreshNotes(host);
  });
}
