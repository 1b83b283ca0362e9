import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import type { ProgramResult } from "../../host/processes/subprocess.ts";
import type { Git } from "../git.ts";

/** Whether any `.gitattributes` of a commit sends files through Git LFS. */
export async function usesLfs(git: Git, commit: string): Promise<boolean> {
  const args = ["grep", "-q", "-E", "^[^#].*[[:space:]]filter=lfs", commit, "--", ":(top,glob)**/.gitattributes"];
  return (await git.expect(args, [0, 1])).status === 0;
}

/** With hooks off, a push sends pointers only. This uploads the objects that they point to, if there are any. */
export async function uploadLfsObjects(git: Git, remote: string, commit: string): Promise<void> {
  if (await usesLfs(git, commit)) await git.run(["lfs", "push", remote, commit]);
}

export const tryFetchingLfsObjects = (git: Git, remote: string, commit: string): Promise<ProgramResult> =>
  git.attempt(["lfs", "fetch", remote, commit]);

/** A setting of the `.lfsconfig` in a commit. */
export async function lfsSetting(git: Git, commit: string, key: string): Promise<string | undefined> {
  const { stdout } = await git.attempt(["config", "--no-includes", "--blob", `${commit}:.lfsconfig`, "--get", key]);
  return stdout.trim() || undefined;
}

/** A fetch or a clone brings only the pointers of Git LFS. */
export function copyLfsObjects(fromGitDir: string, toGitDir: string): void {
  const objects = join(fromGitDir, "lfs/objects");
  if (existsSync(objects))
    cpSync(objects, join(toGitDir, "lfs/objects"), { recursive: true, dereference: true, force: false });
}
