import { basename, join } from "node:path";
import { readStatus } from "../../git/checkout/status.ts";
import { gitWords } from "../../git/git.ts";
import { isAncestor, resolveCommit } from "../../git/history/history.ts";
import { askBranches, recordedBranch, usesReftable } from "../../git/remote/clones.ts";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { shellWord, someOf } from "../../host/values/text.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import { type Address, addressOf, chooseRemote } from "../address.ts";
import { type Clone, gitCommand, openClone, requireWholeHistory } from "../clone.ts";
import { tokenLogin } from "../token-login.ts";
import { canonicalBranch, noCommits } from "./branch.ts";
import { HOSTED_REMOTE, hostCanonical, hostedFolderOf } from "./hosted.ts";
import {
  alreadyRegistered,
  chooseName,
  type Registration,
  register,
  rigWithIdentity,
  sameAgain,
  type Wishes,
} from "./register.ts";

export interface AddOptions extends Wishes {
  readonly remote?: string;
  /** Give it a canonical that Slipway hosts. */
  readonly host?: boolean;
  readonly client?: string;
}

const OR_INIT = "To go on working in this clone, run `slipway init` in it instead.";

function requireOwnRepository(clone: Clone, path: string): void {
  const { root, gitDir, commonDir, config } = clone;
  if (root !== path) {
    const hint = `If you mean that clone, run \`slipway rig add ${shellWord(root)}\`.`;
    throw refusal("not_repository_root", `${path} is not a clone, but a folder inside ${root}.`, hint);
  }
  if (gitDir !== commonDir)
    throw refusal("linked_worktree", `${root} is a linked worktree of ${commonDir}, not a clone.`, OR_INIT);
  if (gitDir !== join(root, ".git"))
    throw refusal("separate_git_dir", `${root} keeps its repository elsewhere, in ${gitDir}.`, OR_INIT);
  if (usesReftable(config))
    throw refusal("reftable", `${root} stores its refs in a reftable, which a rig cannot use.`, OR_INIT);
  requireWholeHistory(clone);
}

function requireBranch(root: string, current: string | undefined, branch: string): void {
  if (current === branch) return;
  const message = `${root} is on ${current ?? "a detached HEAD"}, and a rig stays on its branch, ${branch}.`;
  throw refusal("wrong_branch", message, `Run ${gitCommand(root, `switch ${shellWord(branch)}`)}. ${OR_INIT}`);
}

/** Asks the canonical, and does without it when it is away. */
async function findBranch(host: Host, clone: Clone, remote: string, url: string, wanted?: string, current?: string) {
  const git = clone.git.at(clone.git.location, await tokenLogin(host, url));
  const [answer, recorded] = await Promise.all([askBranches(git, remote), recordedBranch(clone.git, remote)]);
  if ("tips" in answer) {
    const branch = canonicalBranch(url, answer, wanted, [recorded, current]);
    return { branch, tip: answer.tips.get(branch) };
  }
  host.warn(`The canonical ${url} did not answer, and nothing can land until it does: ${gitWords(answer)}`);
  return { branch: wanted ?? recorded ?? current ?? "main", tip: undefined };
}

function requireFreeIdentity(host: Host, identity: string | undefined): void {
  const holder = identity && rigWithIdentity(host, identity);
  if (holder) throw alreadyRegistered(holder, `for ${identity}, and a repository has one rig`);
}

/** Registers a clone as it stands. Call it under `whileRegistering`. */
export async function addPath(host: Host, path: string, options: AddOptions): Promise<Registration> {
  const clone = await openClone(host, path);
  const { git, config, root } = clone;
  requireOwnRepository(clone, path);
  const known = allRigs(host).find((rig) => rig.path === root);
  if (known) {
    const differs = options.host
      ? !known.hosted
      : options.remote && addressOf(chooseRemote(config, root, options.remote).url, root).identity !== known.identity;
    if (differs) throw alreadyRegistered(known, `with the canonical ${known.url}`);
    return sameAgain(known, options);
  }
  const remote = options.host ? undefined : chooseRemote(config, root, options.remote);
  requireFreeIdentity(host, remote ? addressOf(remote.url, root).identity : hostedFolderOf(host, clone));
  const name = chooseName(host, options.name, basename(root));
  const { head, changed, branch: current } = await readStatus(git);
  if (!head) throw noCommits(root);
  if (changed.length > 0) {
    const message = `${root} has uncommitted changes, and a rig must be clean: ${someOf(changed)}.`;
    throw refusal("dirty", message, `Commit or remove them. ${OR_INIT}`);
  }
  let address: Address;
  if (remote) address = addressOf(remote.url, root);
  else {
    const branch = options.branch ?? current ?? "main";
    requireBranch(root, current, branch);
    address = await hostCanonical(host, clone, { name, branch, commit: head });
  }
  const { url, identity } = address;
  const { branch, tip } = await findBranch(host, clone, remote?.name ?? HOSTED_REMOTE, url, options.branch, current);
  requireBranch(root, current, branch);
  if (tip && tip !== head && (await resolveCommit(git, tip)) && !(await isAncestor(git, head, tip))) {
    host.warn(`${root} has commits that the canonical lacks. Workspaces start without them until you push them.`);
  }
  return register(host, { name, path: root, identity, url, branch, head, client: options.client ?? null });
}
