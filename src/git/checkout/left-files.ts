// For a checkout in which an untrusted program has worked.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Git } from "../git.ts";
import { treeEntries } from "../objects/trees.ts";
import { submoduleFolders } from "./submodules.ts";

/** A name need not be UTF-8, so the walk keeps one character for each byte. */
const asBytes = (path: string): string => Buffer.from(path).toString("latin1");
const onDisk = (path: string): Buffer => Buffer.from(path, "latin1");

/**
 * Removes each `.git` below the root, but for submodules and ignored folders, and returns the folders that had one.
 * Git would commit such a folder as a link without its files, and from then on obey its config.
 */
export async function dissolveRepositories(git: Git, gitDir: string, workTree: string): Promise<string[]> {
  const ignored = await git.records(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const submodules = await submoduleFolders(git, gitDir, workTree);
  // A name that lost bytes on its way here could stand for another.
  const whole = ignored.filter((path) => !path.includes("\uFFFD"));
  const spared = new Set([...submodules, ...whole.map((path) => resolve(workTree, path))].map(asBytes));
  const root = asBytes(workTree);
  const folders = [root];
  const dissolved: string[] = [];
  for (const folder of folders) {
    const link = onDisk(join(folder, ".git"));
    if (folder !== root && existsSync(link)) {
      rmSync(link, { recursive: true });
      dissolved.push(onDisk(relative(root, folder)).toString());
    }
    for (const entry of readdirSync(onDisk(folder), { withFileTypes: true, encoding: "latin1" })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory() && !spared.has(path)) folders.push(path);
    }
  }
  return dissolved;
}

/** Makes one entry of the checkout's root what it is in a commit, which may lack it. */
export async function restorePath(git: Git, root: string, commit: string, name: string): Promise<void> {
  rmSync(join(root, name), { recursive: true, force: true });
  if ((await treeEntries(git, commit, [name])).length > 0) await git.run(["checkout", "--quiet", commit, "--", name]);
}
