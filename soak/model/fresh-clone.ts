import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "./checks.ts";
import type { World } from "./world.ts";

const CLONE = `git clone -q --shared --no-checkout --template= "$1" fresh/clone && cd fresh && mkdir home tmp &&
git -C clone checkout -q --detach "$2" || { echo "the checkout fails"; exit; }
export HOME="$PWD/home" TMPDIR="$PWD/tmp"; cd clone`;

function scriptOf({ name, run, each }: Pick<Check, "name" | "run" | "each">): string {
  const once = `(${run}) >&2 || { echo "${name} fails"; exit; }`;
  return each ? `for SLIPWAY_EACH in ${each}; do ${once}; done` : once;
}

/** Runs the policy with no Slipway, no cache and no earlier pass. Gives what went wrong, if anything did. */
export async function failureInFreshClone(world: World, source: string, commit: string): Promise<string | undefined> {
  const { machine, suite } = world;
  rmSync(join(machine.root, "fresh"), { recursive: true, force: true });
  // One shell for all, since a process started from Node costs several of the shell's own.
  const steps = [{ name: "toolchain", run: suite.toolchain }, ...suite.checks].map(scriptOf);
  const script = [CLONE, ...steps, 'git diff --quiet || echo "a step changes a tracked file"'].join("\n");
  return String((await machine.run(machine.root, "sh", "-c", script, "sh", source, commit)).stdout).trim() || undefined;
}
