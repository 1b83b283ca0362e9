// Why a database cannot be used.
import { dirname } from "node:path";
import { diskFull, fault, refusal, SlipwayError } from "../../host/errors.ts";
import { isDiskFull } from "../../host/files/files.ts";
import { MIGRATIONS } from "./migrations.ts";
import { type Connection, isCorrupt } from "./sqlite.ts";

export const DAMAGED = "damaged_database";

export const damaged = (path: string, cause: string): Error =>
  fault(
    DAMAGED,
    `The database ${path} is damaged: ${cause}.`,
    "Run `slipway doctor`. It keeps the damaged file and rebuilds the database; your work is in git and its folders.",
  );

export function explained(path: string, error: unknown): unknown {
  if (error instanceof SlipwayError) return error;
  if (isCorrupt(error)) return damaged(path, error.message);
  return isDiskFull(dirname(path)) ? diskFull(`${path} cannot be written`) : error;
}

/** Throws unless this Slipway can read that format. */
export function formatOf(connection: Connection, path: string, hasRigs: boolean): number {
  const format = Number(connection.prepare("PRAGMA user_version").all()[0]?.user_version);
  if (hasRigs && format === 0) throw damaged(path, "it has no tables, though rigs are registered");
  if (format <= MIGRATIONS.length) return format;
  const message = `${path} has format ${format}, from a newer Slipway; this one reads up to ${MIGRATIONS.length}.`;
  throw refusal("newer_database", message, "Upgrade Slipway. The database was not changed.");
}
