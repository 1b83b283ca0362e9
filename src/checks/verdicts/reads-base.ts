// Whether a check reads more of git than the files that are checked out.
import { posix } from "node:path";
import type { Git } from "../../git/git.ts";
import { MODE, mentions, readBlob } from "../../git/objects/trees.ts";
import { readPackage, scriptsRunBy } from "../policy/package-scripts.ts";
import { type Check, POLICY_FILE, type Policy } from "../policy/types.ts";
import { filesNamedBy, MAKEFILES, scriptsNamedIn, textOf } from "./command-files.ts";
import { readLinkedTree } from "./linked-tree.ts";
import { remembering } from "./remembering.ts";

const COMMIT_READERS =
  /\b(commitlint|gitlint|commitizen|cz check|cog (check|verify)|convco|conform enforce|commitsar|gitleaks|trufflehog|semantic-release|git-cliff|git\b.{0,120}\b(log|rev-list|show|shortlog|describe|cat-file|blame|verify-commit))\b/;
const BASE_READERS =
  /SLIPWAY_BASE|(?<![\w.-])git(?![\w.-])|\bchangeset status|\bnx affected|\bdiff-cover|--(affected|since|changed|changedSince|onlyChanged|from-ref|new-from-rev)\b|\[(origin\/|HEAD)/;
const RECIPE_FILES = [...MAKEFILES, "justfile", "Justfile"];
/** Scripts that name scripts are followed this far. */
const MOST_SCRIPTS = 50;

const namesBase = remembering<boolean>();
const signs = remembering<{ base: boolean; commits: boolean }>();

/** A command, and the text of the package scripts, script files and Makefile that it leads to. */
async function textsBehind(git: Git, tree: string, command: string): Promise<string[]> {
  if (filesNamedBy(command).length === 0 && !/\b(bun|node|turbo|nx|lerna)\b/.test(command)) return [command];
  const linked = await readLinkedTree(git, tree, []);
  const manifests = linked.entries.filter(
    ({ path }) => path === "package.json" || (path.endsWith("/package.json") && command.includes(posix.dirname(path))),
  );
  const packages = await Promise.all(manifests.map(async ({ id }) => readPackage(await readBlob(git, id))));
  const texts = new Set([command]);
  const read = new Set<string>();
  for (const text of texts) {
    for (const script of packages.flatMap((manifest) => scriptsRunBy(text, manifest))) texts.add(script);
    for (const path of [...scriptsNamedIn(text), ...filesNamedBy(text).filter((each) => RECIPE_FILES.includes(each))]) {
      const { entry } = linked.follow(path);
      if (!entry || entry.mode === MODE.folder || entry.mode === MODE.submodule) continue;
      if (read.has(entry.id) || read.size >= MOST_SCRIPTS) continue;
      read.add(entry.id);
      texts.add(await readBlob(git, entry.id));
    }
  }
  return [...texts];
}

function signsIn(git: Git, { toolchain }: Policy, check: Check, tree: string) {
  const command = `${textOf(toolchain)}\n${textOf(check)}`;
  return signs([tree, command], async () => {
    const text = (await textsBehind(git, tree, command)).join("\n");
    const commits = COMMIT_READERS.test(text);
    return { commits, base: commits || /\bgit\b/.test(command) || BASE_READERS.test(text) };
  });
}

/** Whether a check's verdict may depend on the base. Unless the policy says, any sign of that counts. */
export async function readsBase(git: Git, policy: Policy, check: Check, tree: string): Promise<boolean> {
  if (check.readsBase !== undefined) return check.readsBase;
  if ((await signsIn(git, policy, check, tree)).base) return true;
  return namesBase(tree, () => mentions(git, tree, "SLIPWAY_BASE", [POLICY_FILE, "**/*.md"]));
}

/** Whether it may depend on the submitted commits: their messages, their authors, or what they held on the way. */
export const readsCommits = async (git: Git, policy: Policy, check: Check, tree: string): Promise<boolean> =>
  (await readsBase(git, policy, check, tree)) || (await signsIn(git, policy, check, tree)).commits;

export async function anyReadsBase(git: Git, policy: Policy, tree: string): Promise<boolean> {
  for (const check of policy.checks) if (await readsBase(git, policy, check, tree)) return true;
  return false;
}
