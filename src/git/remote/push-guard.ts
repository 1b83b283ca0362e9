import { join } from "node:path";
import { writeAtomically } from "../../host/files/files.ts";
import { shellWord } from "../../host/values/text.ts";
import { setConfig } from "../config.ts";
import type { Git } from "../git.ts";
import { GATE_MARK } from "./push.ts";

/** An `update` hook judges each ref alone, so the other branches of the same push go through. */
const updateHook = (branch: string): string => `#!/bin/sh
[ "$${GATE_MARK}" = 1 ] && exit 0
[ "$1" = ${shellWord(`refs/heads/${branch}`)} ] || [ "$1" = "$(git symbolic-ref -q HEAD)" ] || exit 0
printf 'slipway: only the gate moves %s. Use \`slipway land\`, or push to another branch.\\n' "\${1#refs/heads/}" >&2
exit 1
`;

/** Makes a bare repository refuse pushes to a branch, and to its default one, unless they come from `pushAsGate`. */
export async function guardPushes(git: Git, gitDir: string, branch: string): Promise<void> {
  writeAtomically(join(gitDir, "hooks", "update"), updateHook(branch), 0o755);
  // The user's global setting would otherwise name another folder.
  await setConfig(git, [["core.hooksPath", "hooks"]]);
}
