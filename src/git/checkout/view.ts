// A git dir for steps, written from scratch: the rig's own holds hooks, and a config that may hold a token.
import { copyFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { listFolder, makeFolder, readText, realPath, unlessMissing } from "../../host/files/files.ts";
import { configValue, type GitConfig } from "../config.ts";
import type { Git } from "../git.ts";

export interface GitView {
  /** Where to write it. */
  readonly folder: string;
  readonly commonDir: string;
  /** The worktree's own git dir, which has its index. */
  readonly gitDir: string;
  readonly head: string;
  readonly target: string;
  readonly base: string;
  /** The object folders, as a step sees them. */
  readonly objects: readonly string[];
  readonly hasLfs: boolean;
}

/** Settings that decide whether a checked-out file counts as changed. */
const CARRIED = ["autocrlf", "eol", "filemode", "symlinks", "ignorecase"];

export const alternatesFile = (objects: string): string => join(objects, "info/alternates");

/** A repository's object folder, then those that it borrows from. */
export function objectFolders(commonDir: string): string[] {
  const folders = new Set([realPath(join(commonDir, "objects"))]);
  for (const folder of folders) {
    const lines = readText(alternatesFile(folder))?.match(/^[^#\n].*/gm) ?? [];
    for (const line of lines) folders.add(realPath(resolve(folder, line)));
  }
  return [...folders];
}

function configOf(config: GitConfig, view: GitView): string {
  const carried = CARRIED.flatMap((name) => {
    const value = configValue(config, `core.${name}`) ?? "";
    return /^\w+$/.test(value) ? [`${name} = ${value}`] : [];
  });
  const isSha256 = view.head.length === 64;
  return [
    `[core]\nrepositoryformatversion = ${isSha256 ? 1 : 0}\nbare = false`,
    // Owners and inodes differ inside a sandbox; comparing them would make git read every file.
    "checkStat = minimal\ntrustctime = false",
    ...carried,
    ...(isSha256 ? ["[extensions]\nobjectformat = sha256"] : []),
    // The repositories of submodules are out of sight.
    "[diff]\nignoreSubmodules = all",
    ...(view.hasLfs ? ['[filter "lfs"]\nprocess = git-lfs filter-process\n[lfs]\nstorage = /tmp/.git-lfs'] : []),
    "",
  ].join("\n");
}

/** Git rereads the files that are as new as the index, so the copy must be no newer than the original. */
function copyIndex(from: string, to: string): void {
  const seconds = Math.floor(statSync(from).mtimeMs / 1000);
  copyFileSync(from, to);
  utimesSync(to, seconds, seconds);
}

/** As lines of `packed-refs`. A clone begins with all its tags there, and then git need not be asked. */
async function tagsOf(git: Git, commonDir: string): Promise<string> {
  if (listFolder(join(commonDir, "refs/tags")).length > 0)
    return git.run(["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"]);
  return (
    readText(join(commonDir, "packed-refs"))
      ?.match(/^\w+ refs\/tags\/[^\n]+/gm)
      ?.join("\n") ?? ""
  );
}

export async function writeGitView(git: Git, config: GitConfig, view: GitView): Promise<void> {
  const { folder, base, target } = view;
  const tags = await tagsOf(git, view.commonDir);
  const refs = [`${base} refs/heads/${target}`, `${base} refs/remotes/origin/${target}`, tags].filter(Boolean);
  makeFolder(join(folder, "refs"));
  makeFolder(join(folder, "objects/info"));
  writeFileSync(alternatesFile(join(folder, "objects")), `${view.objects.join("\n")}\n`);
  writeFileSync(join(folder, "HEAD"), `${view.head}\n`);
  writeFileSync(join(folder, "packed-refs"), `${refs.join("\n")}\n`);
  writeFileSync(join(folder, "config"), configOf(config, view));
  unlessMissing(() => copyFileSync(join(view.commonDir, "shallow"), join(folder, "shallow")));
  for (const name of listFolder(view.gitDir).filter((file) => /^(index|sharedindex\.\w+)$/.test(file))) {
    copyIndex(join(view.gitDir, name), join(folder, name));
  }
}
