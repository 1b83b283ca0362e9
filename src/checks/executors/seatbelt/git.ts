// Git for a step that sees the host's paths as they are. The checkout's `.git` leads into the rig, which is hidden, and
// nothing can be put over it. `GIT_DIR` would also capture the repositories that tests make, so `git` is a script.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { objectFolders, writeGitView } from "../../../git/checkout/view.ts";
import { makeFolder } from "../../../host/files/files.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";
import { shellWord } from "../../../host/values/text.ts";
import type { Binding } from "../../../rigs/binding.ts";
import type { Stage } from "../executor.ts";
import { submoduleGuards } from "../submodule-mounts.ts";
import type { Access } from "./rules.ts";

export interface StageGit extends Omit<Access, "hidden"> {
  /** Folders to put first on `PATH`. */
  readonly programs: readonly string[];
}

/** Seatbelt answers "not permitted" for the system's config, which git takes for a fault. */
const scriptFor = (git: string, view: string, root: string): string => `#!/bin/sh
export GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1
checkout() {
  while :; do
    case $1 in
      -C) CDPATH= cd -P -- "\${2:-.}" && shift 2 || return ;;
      -c) shift 2 || return ;;
      --git-dir* | --work-tree* | --bare | init | clone) return ;;
      -*) shift ;;
      *) break ;;
    esac
  done
  cd -P . || return
  until [ -e .git ] || [ "$PWD" = / ] || { [ -f HEAD ] && [ -d objects ] && [ -d refs ]; }; do cd .. || return; done
  printf %s "$PWD"
}
if [ -z "$GIT_DIR" ] && [ "$(checkout "$@" 2>/dev/null)" = ${shellWord(root)} ]; then
  set -- --git-dir=${shellWord(view)} --work-tree=${shellWord(root)} -c lfs.storage="$TMPDIR/.git-lfs" "$@"
fi
exec ${shellWord(git)} "$@"
`;

/** The stage's paths are real ones. */
export async function stageGit(binding: Binding, stage: Stage, path: string): Promise<StageGit> {
  const { gitDir, folder: root, scratch } = stage;
  if (!gitDir) return { shown: [], writable: [], fixed: [], programs: [] };
  const { git, config, gitDir: commonDir } = binding;
  const objects = objectFolders(commonDir).filter((source) => existsSync(source));
  const [folder, programs] = [join(scratch, "git"), makeFolder(join(scratch, "bin"))];
  const hasLfs = findProgram("git-lfs", path) !== undefined;
  await writeGitView(git, config, { ...stage, folder, gitDir, commonDir, objects, hasLfs });
  const program = findProgram("git", path);
  if (program) writeFileSync(join(programs, "git"), scriptFor(program, folder, root), { mode: 0o755 });
  const isWorkspace = stage.kind === "workspace";
  const guards = isWorkspace ? [...(await submoduleGuards(git, gitDir, root))] : [];
  return {
    shown: [...objects, programs, ...(isWorkspace ? [] : [folder])],
    // Installers such as husky's write to the config. The host never reads this copy.
    writable: isWorkspace ? [folder] : [],
    fixed: [join(root, ".git"), ...guards.filter(([, guard]) => guard === "read-only").map(([guarded]) => guarded)],
    programs: [programs],
  };
}
