// Moves trees between the model and real git.
import { createHash } from "node:crypto";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { createMachine } from "../machine.mjs";
import { changesBetween, type File, nameOf, type Tree } from "./files.ts";

export type Machine = ReturnType<typeof createMachine>;
export type Repository = ReturnType<typeof repositoryOn>;

export function repositoryOn(machine: Machine) {
  const git: (cwd: string, ...args: string[]) => Promise<string> = machine.git;
  /** By blob id, which saves a process for each file. */
  const texts = new Map<string, string>();

  const succeeds = (cwd: string, ...args: string[]): Promise<boolean> =>
    git(cwd, ...args).then(
      () => true,
      () => false,
    );

  function writeFile(folder: string, { path, text, isLink }: File): void {
    texts.set(createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex"), text);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (isLink) symlinkSync(text, join(folder, path));
    else writeFileSync(join(folder, path), text);
  }

  /** A second file of one name is listed under its path. */
  async function readTree(cwd: string, commit: string): Promise<Tree> {
    const tree = new Map<string, File>();
    for (const entry of (await git(cwd, "ls-tree", "-rz", commit)).split("\0").filter(Boolean)) {
      const [[mode, , id = ""], path] = [entry.split(/\s/), entry.slice(entry.indexOf("\t") + 1)];
      const text = texts.get(id) ?? String((await machine.run(cwd, "git", "cat-file", "blob", id)).stdout);
      texts.set(id, text);
      tree.set(tree.has(nameOf(path)) ? path : nameOf(path), { path, text, isLink: mode === "120000" });
    }
    return tree;
  }

  /** Turns a checkout of one tree into another, and commits all that is there. */
  async function commit(folder: string, from: Tree, to: Tree, ...flags: string[]): Promise<string> {
    const changes = changesBetween(from, to);
    for (const change of changes) if (change.from) rmSync(join(folder, change.from.path), { force: true });
    for (const change of changes) if (change.to) writeFile(folder, change.to);
    await git(folder, "add", "-A");
    await git(folder, "-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", ...flags);
    return git(folder, "rev-parse", "HEAD");
  }

  const isAncestor = async (cwd: string, older: string, newer: string): Promise<boolean> =>
    older === newer || succeeds(cwd, "merge-base", "--is-ancestor", older, newer);

  return { git, succeeds, readTree, commit, isAncestor };
}
