import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PRE_RECEIVE = `#!/bin/sh
set -f
decline() { echo "$DECLINED_WITH" >&2; exit 1; }
while read -r old new ref; do
  for branch in $CLOSED_BRANCHES; do case $ref in refs/heads/$branch) decline ;; esac; done
  case $new in *[!0]*) continue ;; esac
  for branch in $KEPT_BRANCHES; do case $ref in refs/heads/$branch) decline ;; esac; done
done
`;

/** The real bare repository behind a stand-in, with `files` on main. Nobody can push below `requestRefs`. */
export function bareRepository(world, files, requestRefs) {
  const path = mkdtempSync(join(world.root, "forge-"));
  const { env } = world;
  const git = (...args) => world.git(path, ...args);
  const attempt = (...args) => spawnSync("git", args, { cwd: path, env, encoding: "utf8" });
  git("init", "-q", "--bare");
  git("config", "receive.hideRefs", requestRefs);
  git("config", "uploadpack.allowAnySHA1InWant", "true");
  git("config", "receive.autoGc", "false");
  mkdirSync(join(path, "hooks"), { recursive: true });
  writeFileSync(join(path, "hooks/pre-receive"), PRE_RECEIVE, { mode: 0o755 });

  /** Every branch's commit, by name. Each call to a stand-in asks, so it reads the refs' files, which are never packed. */
  function branches(): Record<string, string> {
    const below = (name): string[][] => {
      const file = join(path, "refs/heads", name);
      try {
        if (!statSync(file).isDirectory())
          return name.endsWith(".lock") ? [] : [[name, readFileSync(file, "utf8").trim()]];
        return readdirSync(file).flatMap((each) => below(join(name, each)));
      } catch (error) {
        // A push that is under way has deleted it.
        if (error.code === "ENOENT") return [];
        throw error;
      }
    };
    return Object.fromEntries(below(""));
  }

  const answers = new Map<string, boolean>();
  /** A yes or a no about commits that are named by their ids never changes. Any other status is about a missing one. */
  function holds(question, ...commits) {
    const key = [...question, ...commits].join(" ");
    if (answers.has(key)) return answers.get(key);
    const { status } = attempt(...question, ...commits);
    if (status < 2 && commits.every((commit) => /^[0-9a-f]{40}/.test(commit))) answers.set(key, status === 0);
    return status === 0;
  }

  /** Commits `changes` on top of `parent`, and moves no ref. `null` deletes a file. */
  function commit(parent, changes, message = `Change ${Object.keys(changes).join(", ")}`) {
    const index = { ...env, GIT_INDEX_FILE: join(path, "scratch-index") };
    const staged = (args, input?) =>
      execFileSync("git", args, { cwd: path, env: index, input, encoding: "utf8" }).trim();
    staged(["read-tree", parent ?? "--empty"]);
    const entries = Object.entries(changes).map(([name, text]) =>
      text === null
        ? `0 ${"0".repeat(40)}\t${name}\n`
        : `100644 ${staged(["hash-object", "-w", "--stdin"], text)}\t${name}\n`,
    );
    staged(["update-index", "--index-info"], entries.join(""));
    return git("commit-tree", staged(["write-tree"]), ...(parent ? ["-p", parent] : []), "-m", message);
  }

  /** Commits to a branch, which starts from main if it is new. */
  function push(changes, branch = "main") {
    const tips = branches();
    const sha = commit(tips[branch] ?? tips.main, changes);
    git("update-ref", `refs/heads/${branch}`, sha);
    return sha;
  }

  /** The merge or squash of `head` onto `base`, or undefined on a conflict. Moves no ref. */
  function merge(base, head, message, squash = false) {
    const merged = attempt("merge-tree", "--write-tree", base, head);
    if (merged.status !== 0) return undefined;
    return git("commit-tree", merged.stdout.trim(), "-p", base, ...(squash ? [] : ["-p", head]), "-m", message);
  }

  push({ "README.md": "shop\n", ...files });
  return {
    path,
    env,
    git,
    branches,
    commit,
    push,
    merge,
    tip: (branch = "main") => branches()[branch] ?? git("rev-parse", `refs/heads/${branch}`),
    hasCommit: (sha) => holds(["cat-file", "-e"], `${sha}^{commit}`),
    contains: (tip, sha) => holds(["merge-base", "--is-ancestor"], sha, tip),
  };
}
