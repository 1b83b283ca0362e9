import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { readStatus, type Status } from "../git/checkout/status.ts";
import { configValue, type GitConfig, remotesOf } from "../git/config.ts";
import { Git } from "../git/git.ts";
import { askWorkTree } from "../git/remote/clones.ts";
import { findCheckout, openRepository } from "../git/repository.ts";
import { explain } from "../host/errors.ts";
import { realPath } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { isRecent, SECOND } from "../host/values/duration.ts";
import { shellWord, shortSha, someOf } from "../host/values/text.ts";
import { withLock } from "../store/processes/locks.ts";
import { type Rig, rigById } from "../store/repositories/rigs.ts";
import { isUrl, tryAddress } from "./address.ts";
import { bind, canonicalRemote } from "./binding.ts";
import { gitCommand } from "./clone.ts";
import { cutHistory } from "./cut-history.ts";
import { headLock, settledRig } from "./fast-forward.ts";
import { isFolderIdentity } from "./identity.ts";

export type ProblemCode =
  | "rig_missing"
  | "not_a_repository"
  | "unreadable"
  | "rig_bare"
  | "not_a_work_tree"
  | "canonical_missing"
  | "remote_mismatch"
  | "shallow_clone"
  | "dirty"
  | "wrong_branch"
  | "head_moved"
  | "git_locked"
  // Only an audit against an intent file finds these.
  | "rig_misplaced"
  | "wrong_canonical"
  | "wrong_name"
  | "rig_broken"
  // Only an audit that meets a Gas City finds this.
  | "city_mismatch";

export interface Problem {
  readonly rig: string;
  readonly code: ProblemCode;
  readonly message: string;
  readonly repair: string;
}

type Report = (code: ProblemCode, message: string, repair: string) => void;

function replaceIt({ name, url }: Rig): string {
  const source = shellWord(isUrl(url) ? url : pathToFileURL(url).href);
  return `run \`slipway rig remove ${name} --force\`, then \`slipway rig add ${source} --name ${name}\``;
}

function checkRemote(rig: Rig, config: GitConfig, report: Report): void {
  if (isFolderIdentity(rig.identity) && !existsSync(rig.identity)) {
    const repair = `Put it back, or make it anew: \`git clone --bare ${shellWord(rig.path)} ${shellWord(rig.identity)}\`.`;
    report("canonical_missing", `Its canonical ${rig.identity} is missing.`, repair);
  }
  if (canonicalRemote(config, rig)) return;
  const remotes = remotesOf(config);
  const identity = (url: string): string => tryAddress(url, rig.path)?.identity ?? "an unreadable address";
  const fetching = remotes.find(({ url }) => identity(url) === rig.identity);
  const url = shellWord(rig.url);
  if (fetching) {
    const name = shellWord(fetching.name);
    const message = `Its remote ${fetching.name} pushes to ${fetching.pushUrls.map(identity).join(", ")}, not to ${rig.identity} alone.`;
    const repair = gitCommand(rig.path, `config --replace-all remote.${name}.pushurl ${url}`);
    report("remote_mismatch", message, `Run ${repair}.`);
    return;
  }
  const [only, ...others] = remotes;
  const found = remotes.map((remote) => `${remote.name} is ${identity(remote.url)}`).join(", ") || "it has none";
  const words =
    only && others.length === 0 ? `set-url ${shellWord(only.name)}` : `add ${only ? "canonical" : "origin"}`;
  const repair = `Run ${gitCommand(rig.path, `remote ${words} ${url}`)}.`;
  report("remote_mismatch", `No remote of it is the canonical ${rig.identity}: ${found}.`, repair);
}

export const dirtyProblem = (rig: Rig, changed: readonly string[]): Problem => ({
  rig: rig.name,
  code: "dirty",
  message: `It is dirty, with uncommitted changes: ${someOf(changed)}.`,
  repair: `Move that work to a workspace or discard it; ${gitCommand(rig.path, "status")} shows it.`,
});

function checkStatus(rig: Rig, { head, branch, changed }: Status, report: Report): void {
  if (changed.length > 0) {
    const { code, message, repair } = dirtyProblem(rig, changed);
    report(code, message, repair);
  }
  if (branch !== rig.branch) {
    const repair = `Run ${gitCommand(rig.path, `switch ${shellWord(rig.branch)}`)}.`;
    report("wrong_branch", `It is on ${branch ?? "a detached HEAD"}, not on its branch ${rig.branch}.`, repair);
  }
  if (head === rig.head || head === rig.nextHead) return;
  const [now, recorded] = [head ? shortSha(head) : "unborn", shortSha(rig.head)];
  const keep = `${gitCommand(rig.path, `branch kept-${now}`)} and ${gitCommand(rig.path, `reset --keep ${recorded}`)}`;
  const repair =
    branch === rig.branch
      ? `If the canonical has that commit, run \`slipway rig sync ${rig.name}\`. If not, run ${keep}.`
      : `Switch it back to ${rig.branch} first.`;
  report("head_moved", `Its HEAD is ${now}, and Slipway last recorded ${recorded}.`, repair);
}

/** An editor's `git status` holds it for a moment, which is no problem. */
function checkIndexLock(lock: string, report: Report): void {
  const since = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
  if (since === undefined || isRecent(since, 5 * SECOND)) return;
  const repair = `If no git command is running there, delete ${lock} and run \`slipway rig sync\`.`;
  report("git_locked", "Its index is locked, so it cannot follow its canonical.", repair);
}

async function inspect(host: Host, rig: Rig, report: Report): Promise<void> {
  const gitDir = join(rig.path, ".git");
  const putBack = `Put it back, or ${replaceIt(rig)}.`;
  if (!existsSync(rig.path)) return report("rig_missing", `Its folder ${rig.path} is missing.`, putBack);
  if (!existsSync(join(gitDir, "HEAD")))
    return report("not_a_repository", `${gitDir} is missing, or is not a repository's own folder.`, putBack);
  const { git, config } = await openRepository(host.env, { gitDir, workTree: rig.path });
  const { bare, inside } = await askWorkTree(new Git(host.env, { cwd: rig.path }));
  const root = (await findCheckout(host.env, rig.path))?.root;
  const isWorkTree = inside && root !== undefined && realPath(root) === realPath(rig.path);
  if (bare) {
    const repair = `Run ${gitCommand(rig.path, "config core.bare false")}.`;
    report("rig_bare", "Git takes it for a bare repository, because core.bare is true.", repair);
  } else if (!isWorkTree) {
    const repair = configValue(config, "core.worktree")
      ? `Run \`git config --file ${shellWord(join(gitDir, "config"))} --unset core.worktree\`.`
      : `See what ${gitCommand(rig.path, "status")} says, or ${replaceIt(rig)}.`;
    report("not_a_work_tree", `Git does not take ${rig.path} for the root of its work tree.`, repair);
  }
  checkRemote(rig, config, report);
  if (bare) return;
  const remote = canonicalRemote(config, rig)?.name;
  const cut = remote && (await cutHistory({ git, rig, remote }));
  if (cut) report("shallow_clone", cut.message, cut.hint);
  const state =
    rig.nextHead && isWorkTree && canonicalRemote(config, rig)
      ? await settledRig(await bind(host, rig))
      : { rig, status: await readStatus(git) };
  checkStatus(state.rig, state.status, report);
  checkIndexLock(join(gitDir, "index.lock"), report);
}

/** Every way in which a rig is not a clean working clone of its canonical at the recorded HEAD. Needs no network. */
export async function verifyRig(host: Host, rig: Rig): Promise<Problem[]> {
  const problems: Problem[] = [];
  const report: Report = (code, message, repair) => void problems.push({ rig: rig.name, code, message, repair });
  await withLock(host, headLock(rig), () =>
    inspect(host, rigById(host, rig.id) ?? rig, report).catch((error: unknown) => {
      const repair = `See what ${gitCommand(rig.path, "fsck")} says, or ${replaceIt(rig)}.`;
      report("unreadable", `Git cannot read it: ${explain(error).message}`, repair);
    }),
  );
  return problems;
}
