import { trackedPaths } from "../../git/objects/trees.ts";
import type { Binding } from "../../rigs/binding.ts";
import { projectOfRig } from "../../store/apps/projects.ts";
import type { Setting } from "./parts.ts";

export const settingOf = async ({ host, rig, git }: Binding, goal: string, commit: string): Promise<Setting> => ({
  goal,
  files: await trackedPaths(git, commit),
  isProject: projectOfRig(host, rig.id) !== undefined,
});
