import { execFileSync } from "node:child_process";
import type { TestProject } from "vitest/node";

/** Tests drive the built command, or start its runner, so a test run builds it first: once, whatever its tiers. */
export default function build({ vitest }: TestProject) {
  const root = vitest.getRootProject();
  if (root.getProvidedContext().isBuilt) return;
  execFileSync(process.execPath, ["scripts/build.mjs"], { stdio: "inherit" });
  root.provide("isBuilt", true);
}
