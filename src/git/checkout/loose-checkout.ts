// A checkout that git has no record of: files and an index, which any worktree can take over.
import { copyFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { expandHome } from "../../host/paths.ts";
import { digest } from "../../host/values/text.ts";
import { configValue, type GitConfig } from "../config.ts";
import type { Git } from "../git.ts";
import { CHECKOUT, gitDirOf, type Worktree } from "./worktrees.ts";

export interface LooseCheckout {
  readonly commonDir: string;
  readonly files: string;
  readonly index: string;
}

export const gitOver = (git: Git, { commonDir, files }: LooseCheckout): Git =>
  git.at({ gitDir: commonDir, workTree: files });

/** Writes all of `to` into an empty folder, or only what differs from `from`. */
export async function checkOutLoose(git: Git, checkout: LooseCheckout, to: string, from?: string): Promise<void> {
  if (from === to) return;
  const args = from === undefined ? ["--reset", to] : ["-m", from, to];
  const options = { config: CHECKOUT, env: { GIT_INDEX_FILE: checkout.index } };
  await gitOver(git, checkout).run(["read-tree", "-u", ...args], options);
}

/** Git rereads each file that is as new as its index. A copy is newer, and no file has been touched since. */
export function adoptIndex({ index }: LooseCheckout, worktree: Worktree): void {
  const draft = join(gitDirOf(worktree), "index.lock");
  copyFileSync(index, draft);
  renameSync(draft, join(gitDirOf(worktree), "index"));
}

const SHAPING = /^(filter\.|lfs\.|core\.(autocrlf|eol|symlinks|filemode|ignorecase|attributesfile|excludesfile)$)/;

/** The user's own attributes and ignore files, which hold for every repository. */
function userFiles({ env, paths }: Host, config: GitConfig): string[] {
  const folder = join(env.XDG_CONFIG_HOME || join(paths.userHome, ".config"), "git");
  return Object.entries({ attributes: "core.attributesfile", ignore: "core.excludesfile" }).map(([name, key]) =>
    expandHome(paths, configValue(config, key) ?? join(folder, name)),
  );
}

/** Names all that decides, besides the tree, which bytes a checkout writes and which it ignores. */
export const checkoutRules = (host: Host, git: Git, config: GitConfig, commonDir: string): string =>
  digest([
    [...config].filter(([key]) => SHAPING.test(key)),
    git.overrides,
    [join(commonDir, "info/attributes"), join(commonDir, "info/exclude"), ...userFiles(host, config)].map(
      (file) => readText(file) ?? "",
    ),
    // The runner has the environment of whichever command started it.
    host.env.GIT_LFS_SKIP_SMUDGE ?? "",
    process.umask(),
  ]);
