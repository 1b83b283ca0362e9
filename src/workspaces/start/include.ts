import { constants, copyFileSync, existsSync, lstatSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { ignoredAmong, untrackedMatching } from "../../git/checkout/ignored.ts";
import { gitIn } from "../../git/checkout/worktrees.ts";
import type { Git } from "../../git/git.ts";
import { explain } from "../../host/errors.ts";
import { makeFolder, realPath, unlessMissing } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import { someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";

const LIST = ".worktreeinclude";
const DRAFT = ".slipway-include-draft";

/** An absolute link into the source would have the workspace run the source's code, so it is turned inward. */
function copy(source: string, root: string, path: string): void {
  const [from, to] = [join(source, path), join(root, path)];
  const entry = lstatSync(from);
  makeFolder(dirname(to));
  if (entry.isFile()) {
    // The next `start` takes a file that is there for whole.
    copyFileSync(from, join(root, DRAFT), constants.COPYFILE_FICLONE);
    renameSync(join(root, DRAFT), to);
  }
  if (!entry.isSymbolicLink()) return;
  const target = readlinkSync(from);
  symlinkSync(isAbsolute(target) && isInside(target, source) ? relative(dirname(from), target) || "." : target, to);
}

/** Nothing is overwritten, and nothing is written through a link that the commit holds. */
function isOpen(file: string): boolean {
  return realPath(dirname(file)) === dirname(file) && unlessMissing(() => lstatSync(file)) === undefined;
}

const dropDraft = ({ path }: Workspace): void => rmSync(join(path, DRAFT), { force: true });

async function includeFrom(binding: Binding, workspace: Workspace, source: string, git: Git): Promise<void> {
  const lists = [workspace.path, source].map((folder) => join(folder, LIST)).filter((file) => existsSync(file));
  if (lists.length === 0) return;
  const named = (await untrackedMatching(git, lists)).filter((path) => isOpen(join(workspace.path, path)));
  const ignored = new Set(await ignoredAmong(gitIn(binding.git, worktreeOf(binding, workspace)), named));
  for (const path of ignored) {
    try {
      unlessMissing(() => copy(source, workspace.path, path));
    } catch (error) {
      dropDraft(workspace);
      binding.host.warn(`${LIST} names ${path}, which was not copied from ${source}: ${explain(error).message}`);
    }
  }
  const exposed = named.filter((path) => !ignored.has(path));
  if (exposed.length === 0) return;
  binding.host.warn(
    `${LIST} names ${someOf(exposed)}, which the workspace does not ignore. Only ignored files are copied.`,
  );
}

/** Copies in the ignored files that `.worktreeinclude` names: the client's first, then the rig's. */
export async function includeIgnoredFiles(binding: Binding, workspace: Workspace): Promise<void> {
  const { client, path } = binding.rig;
  dropDraft(workspace);
  if (client && existsSync(join(client, ".git")))
    await includeFrom(binding, workspace, client, binding.git.at({ cwd: client }));
  await includeFrom(binding, workspace, path, binding.git);
}
