import { createHash } from "node:crypto";
import { createReadStream, existsSync, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Git } from "../../git/git.ts";
import { differencesOf, gitDirsOf, headOf, inspect } from "../../git/inspect.ts";
import { listFolder, unlessMissing } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { digest } from "../../host/values/text.ts";

/** How a checkout's files differ from its HEAD, submodules included. */
export interface Files {
  readonly changed: readonly string[];
  readonly ignored: readonly string[];
  /** Equal for equal staged, modified and untracked content. Ignored files are no part of it. */
  readonly state: string;
}

/** The name that git would give a file or a link. */
async function blobName(path: string, algorithm = "sha256"): Promise<string | undefined> {
  const stat = unlessMissing(() => lstatSync(path));
  if (!stat?.isFile() && !stat?.isSymbolicLink()) return undefined;
  const hash = createHash(algorithm).update(`blob ${stat.size}\0`);
  if (stat.isSymbolicLink()) hash.update(readlinkSync(path, "buffer"));
  else for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

async function innerCheckout(host: Host, folder: string): Promise<Files & { head: string | undefined }> {
  const { git } = await inspect(host.env, { gitDir: gitDirsOf(folder).gitDir, workTree: folder });
  return { ...(await readFiles(host, git, folder)), head: await headOf(git) };
}

async function contentOf(host: Host, path: string): Promise<unknown> {
  const stat = unlessMissing(() => lstatSync(path));
  if (!stat?.isDirectory()) return stat && [stat.isSymbolicLink(), stat.mode & 0o100, await blobName(path)];
  if (!existsSync(join(path, ".git"))) return listFolder(path).sort();
  const { head, state } = await innerCheckout(host, path);
  return [head, state];
}

export async function readFiles(host: Host, git: Git, root: string): Promise<Files> {
  const { changed, ignored, unwatched, submodules } = await differencesOf(git);
  const absent: string[] = [];
  for (const { path, object } of unwatched) {
    const name = await blobName(join(root, path), object.length === 40 ? "sha1" : "sha256");
    if (name === undefined) absent.push(path);
    else if (name !== object && !changed.has(path)) changed.set(path, "unwatched");
  }
  for (const { path } of submodules) {
    const folder = join(root, path);
    const inner = existsSync(join(folder, ".git")) ? await innerCheckout(host, folder) : undefined;
    ignored.push(...(inner?.ignored ?? []).map((name) => join(path, name)));
    if ((inner?.changed ?? listFolder(folder)).length > 0 && !changed.has(path)) changed.set(path, "submodule");
  }
  const contents: unknown[] = [];
  for (const [path, record] of changed) contents.push([path, record, await contentOf(host, join(root, path))]);
  return { changed: [...changed.keys()], ignored, state: digest([contents, absent]) };
}
