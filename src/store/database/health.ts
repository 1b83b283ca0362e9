import { copyFileSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { errorCode, explain } from "../../host/errors.ts";
import { makeFolder, unlessMissing } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { database, forgetDatabase } from "./database.ts";
import { DAMAGED } from "./fitness.ts";

/** The database goes last, so that no log is left behind to be replayed into its successor. */
const PARTS = ["-wal", "-shm", "-journal", ""];

/** What is wrong with the file's content, if anything. Throws when it cannot be read at all, or is too new. */
export function databaseDamage(host: Host): string | undefined {
  try {
    const answer = database(host).get<{ quick_check: string }>("PRAGMA quick_check(1)")?.quick_check;
    return answer === "ok" ? undefined : `${host.paths.database} is damaged: ${answer?.replace(/\s+/g, " ")}.`;
  } catch (error) {
    if (errorCode(error) === DAMAGED) return explain(error).message;
    throw error;
  }
}

/** Moves what is left of the database to a folder of its own, and gives that folder. */
export function setDatabaseAside(host: Host): string | undefined {
  const { database: path, state } = host.paths;
  if (!PARTS.some((part) => existsSync(path + part))) return undefined;
  const folder = makeFolder(join(state, `damaged-${new Date().toISOString().replaceAll(":", "-")}`));
  for (const part of PARTS) unlessMissing(() => renameSync(path + part, join(folder, `slipway.db${part}`)));
  return folder;
}

/** Fills a database aside, and puts it in place whole. `fill` gets a host that uses it. */
export async function buildDatabase(host: Host, fill: (draft: Host) => Promise<void>): Promise<void> {
  const folder = join(host.paths.state, "rebuilding");
  rmSync(folder, { recursive: true, force: true });
  const paths = { ...host.paths, database: join(makeFolder(folder), "slipway.db"), notes: join(folder, "notes") };
  const draft = { ...host, paths };
  await fill(draft);
  database(draft).all("PRAGMA wal_checkpoint(TRUNCATE)");
  forgetDatabase(draft);
  // A copy, since the draft stays open until its statements are collected.
  copyFileSync(paths.database, join(folder, "whole.db"));
  renameSync(join(folder, "whole.db"), host.paths.database);
  rmSync(folder, { recursive: true });
}

/** Refs and folders are named by ids, so a rebuilt table must not hand out the old ones again. */
export function skipIds(host: Host, table: string, used: readonly (string | number)[]): void {
  const highest = used.reduce<number>((most, id) => Math.max(most, Number(id) || 0), 0);
  if (database(host).run("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", highest, table) === 0)
    database(host).run("INSERT INTO sqlite_sequence VALUES (?, ?)", table, highest);
}
