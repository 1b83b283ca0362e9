import { rmSync } from "node:fs";
import { join } from "node:path";
import { CHECKS, TOOLCHAIN } from "./checks.ts";
import type { World } from "./world.ts";

/** Runs the policy with no Slipway, no cache and no earlier pass. Gives what went wrong, if anything did. */
export async function failureInFreshClone(world: World, source: string, commit: string): Promise<string | undefined> {
  const { git, machine } = world;
  const clone = join(machine.root, "fresh");
  rmSync(clone, { recursive: true, force: true });
  await git(machine.root, "clone", "-q", "--shared", "--no-checkout", "--template=", source, clone);
  await git(clone, "checkout", "-q", "--detach", commit);
  // One shell for all, since a process started from Node costs several of the shell's own.
  const script = [{ name: "toolchain", run: TOOLCHAIN }, ...CHECKS].map(
    ({ name, run }) => `(${run}) >&2 || { echo "${name} fails"; exit; }
git diff --quiet || { echo "${name} changes a tracked file"; exit; }`,
  );
  return String((await machine.run(clone, "sh", "-c", script.join("\n"))).stdout).trim() || undefined;
}
