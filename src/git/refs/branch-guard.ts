// The guard has a hooks folder of its own, because the user's may be tracked, or shared with other repositories.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { writeAtomically } from "../../host/files/files.ts";
import { shellWord } from "../../host/values/text.ts";
import type { GitConfig } from "../config.ts";
import { type Git, gitWords } from "../git.ts";

const GUARD_FOLDER = "slipway-hooks";
/** A section of its own comes last in the file, so it also outranks a `core.hooksPath` that is set later. */
const INCLUDE = "includeIf.gitdir:/.path";
const INCLUDED = `${GUARD_FOLDER}/config`;
const REFUSED = "slipway: this rig is protected";
const USERS_OWN_CONFIG = { GIT_CONFIG_COUNT: "0" };

/** Not `push-to-checkout` or `proc-receive`: git behaves differently as soon as those exist. */
const FORWARDED =
  `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
  post-commit pre-rebase post-checkout post-merge pre-push pre-receive update post-receive post-update pre-auto-gc
  post-rewrite sendemail-validate post-index-change p4-changelist p4-prepare-changelist p4-post-changelist
  p4-pre-submit`.split(/\s+/);

const findUsersHook = (gitDir: string, name: string): string => `#!/bin/sh
# Written by \`slipway protect\`, and removed by \`slipway protect --undo\`.
common=${shellWord(gitDir)}
folder=$(git config --path --get-all core.hooksPath | grep -vFx "$common/${GUARD_FOLDER}" | tail -n 1)
hook="\${folder:-$common/hooks}/${name}"
`;

const FORWARD = `[ -x "$hook" ] || exit 0\nexec "$hook" "$@"\n`;

const judge = ({ branch, remote }: Guarded): string => `target=${shellWord(`refs/heads/${branch}`)}
tip=${shellWord(`refs/remotes/${remote}/${branch}`)}
allowed() {
  case $2 in
    *[!0]*) [ "$2" = "$(git rev-parse -q --verify "$target")" ] || [ "$2" = "$(git rev-parse -q --verify "$tip")" ] ;;
    # pack-refs drops the loose copy of a ref that it has packed. A real deletion holds the lock of packed-refs.
    *) [ ! -e "$common/packed-refs.lock" ] && grep -qsFx "$1 $target" "$common/packed-refs" ;;
  esac
}
updates=$(cat)
if [ "$1" = prepared ]; then
  printf '%s\\n' "$updates" | while read -r old new ref; do
    [ "$ref" != "$target" ] || allowed "$old" "$new" || exit 1
  done || {
    printf '${REFUSED}: %s moves only to the tip of its canonical.\\n' "\${target#refs/heads/}" >&2
    echo 'Work in a workspace (\`slipway start ITEM\`), then run \`slipway land\`.' >&2
    exit 1
  }
fi
[ -x "$hook" ] || exit 0
{ [ -z "$updates" ] || printf '%s\\n' "$updates"; } | "$hook" "$@"
`;

export interface Guarded {
  readonly branch: string;
  readonly remote: string;
}

export const hasBranchGuard = (gitDir: string): boolean => existsSync(join(gitDir, GUARD_FOLDER));

/** The user's own `core.hooksPath`, which the guard's outranks. */
export const usersHooksPath = (config: GitConfig): string | undefined =>
  config.get("core.hookspath")?.findLast((folder) => basename(folder) !== GUARD_FOLDER);

async function dropInclude(git: Git): Promise<void> {
  await git.expect(["config", "--local", "--fixed-value", "--unset-all", INCLUDE, INCLUDED], [0, 5]);
}

export async function installBranchGuard(git: Git, gitDir: string, guarded: Guarded): Promise<void> {
  const folder = join(gitDir, GUARD_FOLDER);
  const write = (name: string, body: string): void =>
    writeAtomically(join(folder, name), findUsersHook(gitDir, name) + body, 0o755);
  for (const name of FORWARDED) write(name, FORWARD);
  write("reference-transaction", judge(guarded));
  await git.run(["config", "--file", join(gitDir, INCLUDED), "core.hooksPath", folder]);
  await dropInclude(git);
  await git.run(["config", "--local", "--add", INCLUDE, INCLUDED]);
}

export async function removeBranchGuard(git: Git, gitDir: string): Promise<void> {
  await dropInclude(git);
  rmSync(join(gitDir, GUARD_FOLDER), { recursive: true, force: true });
}

/** Prepares the branch's deletion as the user's git would, and aborts it. Gives the cause if the guard kept quiet. */
export async function whyUnguarded(git: Git, gitDir: string, branch: string): Promise<string | undefined> {
  const input = `start\ndelete refs/heads/${branch}\nprepare\nabort\n`;
  const result = await git.attempt(["update-ref", "--stdin"], { input, env: USERS_OWN_CONFIG });
  if (result.stderr.includes(REFUSED)) return undefined;
  const setting = await git.attempt(["config", "--show-origin", "-z", "core.hooksPath"], { env: USERS_OWN_CONFIG });
  const [origin, folder] = setting.stdout.split("\0");
  if (folder && folder !== join(gitDir, GUARD_FOLDER)) return `${origin} sets core.hooksPath to ${folder}`;
  return result.status === 0 ? `git does not run the hooks in ${join(gitDir, GUARD_FOLDER)}` : gitWords(result);
}
