import type { Git } from "../../git/git.ts";
import { listTree } from "../../git/objects/trees.ts";
import type { Binding } from "../../rigs/binding.ts";
import { projectOfRig } from "../../store/apps/projects.ts";
import { readDocuments } from "./documents.ts";
import { namedFolders } from "./folders.ts";
import type { Repository, Setting } from "./parts.ts";

/** `work` is the text that may name folders. */
export async function repositoryAt(git: Git, commit: string, work = ""): Promise<Repository> {
  const entries = await listTree(git, commit);
  const files = entries.map(({ path }) => path);
  const named = namedFolders(files, work);
  return { files, named, documents: await readDocuments(git, entries, named) };
}

export const settingOf = async (
  { host, rig, git }: Binding,
  goal: string,
  commit: string,
  work = goal,
): Promise<Setting> => ({
  goal,
  ...(await repositoryAt(git, commit, work)),
  isProject: projectOfRig(host, rig.id) !== undefined,
});
