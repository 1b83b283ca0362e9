// A copy of a live app's data as it was at one moment, made without holding up or touching that app.
import { existsSync, lstatSync, readdirSync, renameSync, rmSync } from "node:fs";
import { copyFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { makeFolder, unlessMissing } from "../../host/files/files.ts";
import { isRecent, SECOND } from "../../host/values/duration.ts";
import { snapshot } from "../../store/database/sqlite.ts";
import { STORE_FOLDER } from "../app/workerd-config.ts";

/** workerd keeps a database open for 10 seconds after its last use. */
const IN_USE_MS = 2 * SECOND;
/** A database and its log. */
const PARTS = ["", "-wal"];

const statsOf = (path: string) => PARTS.map((part) => lstatSync(path + part, { throwIfNoEntry: false }));

const versionOf = (stats: ReturnType<typeof statsOf>): string =>
  stats.map((stat) => [stat?.ino, stat?.size, stat?.ctimeMs]).join(" ");

/** False when it is being written to. */
async function copyAtRest(path: string, to: string): Promise<boolean> {
  const before = statsOf(path);
  if (before.some((stat) => stat && isRecent(stat.ctimeMs, IN_USE_MS))) return false;
  const parts = PARTS.filter((_, index) => before[index]?.isFile());
  const copies = await Promise.allSettled(parts.map((part) => copyFile(path + part, to + part)));
  if (versionOf(statsOf(path)) === versionOf(before)) {
    for (const copy of copies) if (copy.status === "rejected") throw copy.reason;
    return true;
  }
  for (const part of parts) rmSync(to + part, { force: true });
  return false;
}

/** The app can write there, so links are left out. */
function databasesIn(folder: string): string[] {
  if (!unlessMissing(() => lstatSync(folder))?.isDirectory()) return [];
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ name }) => name).filter((name) => name.endsWith(".sqlite"));
}

/** Does nothing once `to` is there, which it is only when whole. */
export async function copyData(live: string, to: string): Promise<void> {
  if (existsSync(to)) return;
  const draft = `${to}.draft`;
  await rm(draft, { recursive: true, force: true });
  const [source, target] = [join(live, STORE_FOLDER), makeFolder(join(draft, STORE_FOLDER))];
  for (const name of databasesIn(source)) {
    const [path, copy] = [join(source, name), join(target, name)];
    // Whoever opens a database first locks it for a moment, and workerd waits for no lock. So SQLite reads only one
    // that workerd has open.
    if (!(await copyAtRest(path, copy))) await snapshot(path, copy);
  }
  renameSync(draft, to);
}
