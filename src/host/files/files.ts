import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { logIgnored } from "../debug.ts";
import { errorCode } from "../errors.ts";
import { nodeCrypto } from "../values/crypto.ts";

const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(errorCode(error) ?? "");

/** For a file error that is ignored on purpose. A file that is simply not there is not worth a line. */
export function logUnlessMissing(why: string, error: unknown): void {
  if (!isMissing(error)) logIgnored(why, error);
}

/** Runs a file operation, and gives `undefined` when the file is not there. */
export function unlessMissing<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** A text file without its byte-order mark, or `undefined` when there is none. */
export const readText = (path: string): string | undefined =>
  unlessMissing(() => new TextDecoder().decode(readFileSync(path)));

export const TYPED_FILE_LIMIT = 1024 * 1024;

/** As `readText`, for a file that a person typed. It stops just past the limit, which the parsers then refuse. */
export function readTypedText(path: string): string | undefined {
  const file = unlessMissing(() => openSync(path, "r"));
  if (file === undefined) return undefined;
  try {
    // Still past the limit without a byte-order mark.
    const bytes = Buffer.allocUnsafe(TYPED_FILE_LIMIT + 4);
    let [length, read] = [0, 1];
    for (; read > 0 && length < bytes.length; length += read)
      read = readSync(file, bytes, length, bytes.length - length, null);
    return new TextDecoder().decode(bytes.subarray(0, length));
  } finally {
    closeSync(file);
  }
}

export const listFolder = (path: string): string[] => unlessMissing(() => readdirSync(path)) ?? [];

/** Resolves links as far as the path exists, so a folder has one spelling before and after it is made. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  return unlessMissing(() => realpathSync.native(absolute)) ?? join(realPath(dirname(absolute)), basename(absolute));
}

/** Git and SQLite often say only that a write failed. What they undid may have freed a little. */
export function isDiskFull(folder: string): boolean {
  const disk = unlessMissing(() => statfsSync(folder));
  return disk !== undefined && disk.blocks > 0 && disk.bavail * disk.bsize < 1024 * 1024;
}

export const uniqueName = (): string => nodeCrypto().randomBytes(6).toString("hex");

export function makeFolder(path: string): string {
  mkdirSync(path, { recursive: true });
  return path;
}

/** A reader sees the old content or the new, whenever the writer is killed. */
export function writeAtomically(path: string, content: string, mode = 0o644): void {
  const draft = join(makeFolder(dirname(path)), `.${basename(path)}.${uniqueName()}`);
  writeFileSync(draft, content, { mode });
  renameSync(draft, path);
}
