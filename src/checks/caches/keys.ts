import type { Git } from "../../git/git.ts";
import { readPattern } from "../policy/patterns.ts";
import type { CacheRule, Policy } from "../policy/types.ts";
import { filesOfCommand, textOf, VERSION_FILES } from "../verdicts/command-files.ts";
import { readLinkedTree } from "../verdicts/linked-tree.ts";
import { namedFiles } from "../verdicts/named-files.ts";
import { remembering } from "../verdicts/remembering.ts";
import { shortDigest } from "./shelf.ts";

export interface KeyedRule {
  readonly rule: CacheRule;
  readonly family: string;
  readonly key: string;
  /** The entries of `key` that name nothing. */
  readonly unmatched: readonly string[];
  /** Why a change to what `key` names might not renew the cache. */
  readonly flaw?: string;
}

const PLATFORM = [process.platform, process.arch];
const keyFiles = remembering<Pick<KeyedRule, "unmatched" | "flaw"> & { files: string }>();

async function readKeyFiles(git: Git, tree: string, key: readonly string[], implied: readonly string[]) {
  const entries = [...key, ...implied];
  const tops = entries.map((entry) => readPattern(entry, () => false).base.split("/")[0] ?? "");
  const linked = await readLinkedTree(git, tree, tops.includes("") ? [] : tops);
  const { files, unmatched, leavesTree } = namedFiles(linked, key);
  const isEmpty = unmatched.length === key.length;
  const flaw = leavesTree
    ? `A link in the key ${key.join(", ")} leads out of the tree.`
    : isEmpty
      ? `No file matches the key ${key.join(", ")}.`
      : undefined;
  return { files: shortDigest([files, namedFiles(linked, implied).files]), unmatched, flaw };
}

/**
 * The rig and the target are not in a key: they choose the folder that is searched.
 * An image counts as a platform, so what one built is not even a partial hit in another.
 */
export function keyRules(git: Git, { toolchain }: Policy, rules: readonly CacheRule[], tree: string, imageId?: string) {
  const env = toolchain?.env ? [toolchain.env] : [];
  const step = toolchain && [toolchain.run, toolchain.network, toolchain.timeoutMs, toolchain.writes, ...env];
  return Promise.all(
    rules.map(async (rule): Promise<KeyedRule> => {
      const isStrict = rule.partial === false;
      // Where an exact hit is trusted, it must not outlive the step's own script or its tool's settings.
      const implied =
        toolchain && (toolchain.skipOnCacheHit || isStrict) ? filesOfCommand(textOf(toolchain)) : VERSION_FILES;
      const read = () => readKeyFiles(git, tree, rule.key, implied);
      const { files, ...rest } = await keyFiles([tree, rule.key, implied], read);
      const family = shortDigest([[...rule.paths].sort(), imageId ?? PLATFORM]);
      // What was built on a partial hit may hold leftovers, so `partial = false` never takes it.
      return { rule, family, key: shortDigest([family, files, step, isStrict]), ...rest };
    }),
  );
}
