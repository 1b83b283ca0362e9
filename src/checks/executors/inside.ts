// The paths and the git that a step finds inside, where the executor can mount: under bubblewrap and in a container.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { alternatesFile, objectFolders, writeGitView } from "../../git/checkout/view.ts";
import { findProgram } from "../../host/processes/subprocess.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { RecordedEnvironment } from "../../rigs/environment.ts";
import { inCommon, type Stage } from "./executor.ts";
import { type PrivatePaths, stageFile } from "./step-environment.ts";
import { submoduleMounts } from "./submodule-mounts.ts";

export const PLACE = "/slipway/place";
export const PROXY = "/slipway/proxy";
export const GIT = "/slipway/git";
export const OBJECTS = "/slipway/objects";
export const INSIDE: PrivatePaths = { home: "/slipway/home", tmp: "/tmp", npmrc: "/slipway/npmrc" };

export async function gitArguments(
  sandbox: { readonly binding: Binding; readonly recorded: RecordedEnvironment },
  stage: Stage,
  root: string,
  blank: string,
): Promise<string[]> {
  const { gitDir } = stage;
  if (!gitDir) return [];
  const { git, config, gitDir: commonDir } = sandbox.binding;
  const sources = objectFolders(commonDir).filter((source) => existsSync(source));
  const inside = (index: number): string => `${OBJECTS}/${index}`;
  const folder = join((stage.common ?? stage).scratch, "git");
  await inCommon(stage, "git view", () =>
    writeGitView(git, config, {
      ...stage,
      folder,
      gitDir,
      commonDir,
      objects: sources.map((_, index) => inside(index)),
      hasLfs: findProgram("git-lfs", sandbox.recorded.path) !== undefined,
    }),
  );
  return [
    ...sources.flatMap((source, index) => [
      ...["--ro-bind", source, inside(index)],
      // Its paths are the host's, and git would complain of each.
      ...(existsSync(alternatesFile(source)) ? ["--ro-bind", blank, alternatesFile(inside(index))] : []),
    ]),
    // Installers such as husky's write to the config. The host never reads this copy.
    ...[stage.kind === "workspace" ? "--bind" : "--ro-bind", folder, GIT],
    ...["--ro-bind", stageFile(stage, "git-link", `gitdir: ${GIT}\n`), join(root, ".git")],
    ...(stage.kind === "workspace" ? await submoduleMounts(git, gitDir, root) : []),
  ];
}
