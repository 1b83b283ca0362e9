import { type Git, LITERAL_PATHS } from "../git.ts";
import { refreshIndex } from "./untrusted-checkout.ts";

/** Git compares every entry with every path, so past this many a whole refresh is faster. */
const FEW = 50;

/** Tells the index the new times of some files, whose content is as it was. */
export async function refreshPaths(git: Git, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const options = { env: LITERAL_PATHS };
  // Git refuses a path that its index lacks, such as a submodule's file.
  if (paths.length <= FEW && (await git.attempt(["add", "--refresh", "--", ...paths], options)).status === 0) return;
  await refreshIndex(git);
}
