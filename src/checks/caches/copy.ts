import { chmodSync, lstatSync, mkdirSync, readdirSync, utimesSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { mapLimited } from "../../host/concurrency.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { runProgram } from "../../host/processes/subprocess.ts";
import { clip } from "../../host/values/text.ts";
import { inspectPath } from "./cache-paths.ts";

/** Times and links are kept, and blocks are shared where the file system can. A hard link could be written through. */
const FLAGS = process.platform === "darwin" ? ["-cpPR"] : ["-a", "--reflink=auto"];
const WORKERS = Math.min(availableParallelism(), 8);
const NAMES_PER_CALL = 200;

async function copyInto(host: Host, sources: readonly string[], folder: string): Promise<void> {
  const env = { PATH: `/usr/bin:/bin:${host.env.PATH ?? ""}`, LC_ALL: "C" };
  const { status, stderr } = await runProgram("cp", [...FLAGS, "--", ...sources, folder], { env });
  if (status !== 0) throw new Error(`A cache could not be copied to ${folder}: ${clip(stderr.trim(), 500)}`);
}

async function copyPath(host: Host, from: string, to: string): Promise<void> {
  const stats = lstatSync(from);
  const names = stats.isDirectory() ? readdirSync(from) : [];
  const parent = makeFolder(dirname(to));
  // A name that is not UTF-8 cannot be an argument.
  if (names.length < 2 || names.some((name) => name.includes("\uFFFD"))) return copyInto(host, [from], parent);
  mkdirSync(to);
  const size = Math.min(Math.ceil(names.length / (WORKERS * 2)), NAMES_PER_CALL);
  const shares: string[][] = [];
  while (names.length > 0) shares.push(names.splice(0, size).map((name) => join(from, name)));
  // Every copy ends before a failure is told, so that the caller can remove what was written.
  const failures: unknown[] = [];
  await mapLimited(shares, WORKERS, (share) => copyInto(host, share, to).catch((error) => void failures.push(error)));
  if (failures.length > 0) throw failures[0];
  chmodSync(to, stats.mode);
  utimesSync(to, stats.atime, stats.mtime);
}

/** Gives a checkout its own writable copy. A path that is taken there is left as it is. */
export async function copyCache(
  host: Host,
  cache: { readonly folder: string; readonly paths: readonly string[] },
  destinationRoot: string,
): Promise<void> {
  for (const path of cache.paths) {
    if (!inspectPath(destinationRoot, path))
      await copyPath(host, join(cache.folder, path), join(destinationRoot, path));
  }
}
