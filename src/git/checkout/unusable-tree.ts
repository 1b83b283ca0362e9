import { SlipwayError } from "../../host/errors.ts";
import type { Git } from "../git.ts";
import { listTree } from "../objects/trees.ts";

/** A tree that no host could check out, as against a host that failed to. */
export class UnusableTree extends Error {}

const OWN_FAULT = /invalid path|File name too long|unable to create symlink .*: No such file|failed to encode/;
const NAME_BYTES = 255;
const PATH_BYTES = 4095;

const isTooLong = (path: string): boolean =>
  Buffer.byteLength(path) > PATH_BYTES || path.split("/").some((name) => Buffer.byteLength(name) > NAME_BYTES);

/** Rethrows the failure of a checkout into an empty folder, as an `UnusableTree` when the tree is to blame. */
export async function blameCheckout(git: Git, commit: string, error: unknown): Promise<never> {
  if (!(error instanceof SlipwayError) || error.code !== "git_failed") throw error;
  // Git's words are cut to a length, and a long path pushes the cause off their end.
  const long = (await listTree(git, commit)).find(({ path }) => isTooLong(path));
  if (long) throw new UnusableTree(`The path that starts with ${long.path.slice(0, 100)} is too long. Shorten it.`);
  throw OWN_FAULT.test(error.message) ? new UnusableTree(error.message) : error;
}
