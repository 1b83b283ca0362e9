// Policies that a starter wrote, and whose cache can hide a failure: the starter has since changed, or the repository.

import type { Policy } from "../types.ts";
import type { Survey } from "./recipe.ts";
import { CARGO_CACHE, recipesFor } from "./recipes.ts";

export interface Staleness {
  readonly problem: string;
  readonly edit: string;
  /** Whether everyday work meets it. */
  readonly isCommon: boolean;
}

/** Installers that add to what they find, by the folder that they fill. */
const ADDING = [
  { folder: ".venv", command: /\bpip3? install\b/, unless: /\buv sync\b|--clear\b|\brm -rf? / },
  { folder: "node_modules", command: /\b(npm|pnpm|yarn|bun) install\b/, unless: /\brm -rf? / },
];

export function stalenessOf({ toolchain, caches }: Policy, survey: Survey): Staleness[] {
  const run = toolchain?.run ?? "";
  const found: Staleness[] = [];
  for (const { folder, command, unless } of ADDING) {
    if (!command.test(run) || unless.test(run)) continue;
    if (!caches.some(({ paths, partial }) => paths.includes(folder) && partial !== false)) continue;
    found.push({
      problem: `The toolchain step installs over an older ${folder}, whose leftovers can hide a failure.`,
      edit: `Add \`partial = false\` to the [[checkout.cache]] of ${folder}.`,
      // The others remove a package that is no longer listed, though not what its scripts left.
      isCommon: folder === ".venv",
    });
  }
  if (/\bcargo fetch\b/.test(run) && caches.some(({ paths }) => paths.includes("target"))) {
    found.push({
      problem: "The cache of target keeps a program whose source is gone, and a test can still run it.",
      edit: `In that [[checkout.cache]], replace "target" with ${CARGO_CACHE.map((path) => `"${path}"`).join(", ")}.`,
      isCommon: false,
    });
  }
  const npm = recipesFor(survey).find(({ install }) => install === run);
  if (toolchain?.skipOnCacheHit && npm?.kind === "npm" && !npm.skippable) {
    found.push({
      problem: "The install is skipped on a cache hit, but package.json now has it read other files too.",
      edit: "Remove `skip_on_cache_hit` from [toolchain].",
      isCommon: true,
    });
  }
  return found;
}
