import { existsSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { pathToFileURL } from "node:url";
import { readStatus } from "../../git/checkout/status.ts";
import { hasSubmodules } from "../../git/checkout/submodules.ts";
import { checkOut } from "../../git/checkout/worktrees.ts";
import { configValue, readConfig, readLocalConfig, remotesOf, setConfig } from "../../git/config.ts";
import { Git, gitWords } from "../../git/git.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { askBranches, cloneWithoutFiles, isShallow, resolveSubmoduleUrls } from "../../git/remote/clones.ts";
import { copyLfsObjects } from "../../git/remote/lfs.ts";
import { ignore } from "../../host/debug.ts";
import { explain, fault, refusal } from "../../host/errors.ts";
import { listFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import type { ProgramResult } from "../../host/processes/subprocess.ts";
import { firstFree } from "../../host/values/text.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import { type Address, isUrl, tryAddress } from "../address.ts";
import { UNREACHABLE } from "../canonical.ts";
import { type Clone, openClone } from "../clone.ts";
import { tokenLogin } from "../token-login.ts";
import { type AddOptions, addPath } from "./add-path.ts";
import { canonicalBranch } from "./branch.ts";
import { buildAside } from "./drafts.ts";
import { chooseName, type Registration, register, rigWithIdentity, sameAgain } from "./register.ts";

const CARRIED = [
  /^(user|author|committer)\.(name|email)$/,
  /^(user\.signingkey|(commit|tag)\.gpgsign|gpg\..+)$/,
  /^(core\.(hookspath|sshcommand)|filter\.lfs\.\w+|submodule\..+\.url)$/,
];

const cannotClone = (url: string, result: ProgramResult): Error =>
  fault(
    UNREACHABLE,
    `${url} could not be cloned: ${gitWords(result)}`,
    "Check the address, the network and your git credentials.",
  );

/** The client's settings that its workspaces need too: its own, and those that an `includeIf` gives only to it. */
async function carriedSettings(host: Host, client: Clone | undefined): Promise<Map<string, string>> {
  const settings = new Map<string, string>();
  if (!client) return settings;
  const [local, everywhere] = await Promise.all([
    readLocalConfig(client.git),
    readConfig(new Git(host.env, { cwd: "/" })),
  ]);
  for (const [key, values] of client.config) {
    const given = values.at(-1) ?? "";
    if (!CARRIED.some((keys) => keys.test(key))) continue;
    if (!local.has(key) && given === configValue(everywhere, key)) continue;
    const value = key.endsWith(".url") && isUrl(given) ? tryAddress(given, client.root)?.url : given;
    if (value && !(key === "core.hookspath" && isAbsolute(value))) settings.set(key, value);
  }
  return settings;
}

/** Where the client's relative submodule URLs count from. */
function upstreamOf(host: Host, { config, root }: Clone): string {
  const remotes = remotesOf(config).filter(({ url }) => !isInside(url, host.paths.canonicals));
  const remote = remotes.find(({ name }) => name === "origin") ?? remotes[0];
  return (remote && tryAddress(remote.url, root)?.url) ?? root;
}

/** The name of the remote by which a folder's clone points to a repository. */
async function remoteFor(host: Host, path: string, identity: string): Promise<string | undefined> {
  if (!existsSync(join(path, ".git/HEAD"))) return undefined;
  const config = await readConfig(new Git(host.env, { gitDir: join(path, ".git") })).catch(
    ignore("the folder's git config is unreadable", new Map()),
  );
  return remotesOf(config).find(({ url }) => tryAddress(url, path)?.identity === identity)?.name;
}

/** A removed rig's checkout stays, with its branches, so adding the repository again takes it back if it is sound. */
async function takeBack(host: Host, identity: string, options: AddOptions): Promise<Registration | undefined> {
  const taken = allRigs(host).map(({ path }) => path);
  for (const name of listFolder(host.paths.rigs)) {
    const path = join(host.paths.rigs, name);
    const remote = name.startsWith(".") || taken.includes(path) ? undefined : await remoteFor(host, path, identity);
    try {
      if (remote) return await addPath(host, path, { ...options, remote });
    } catch (error) {
      host.warn(`A removed rig's checkout is left as it is: ${explain(error).message}`);
    }
  }
  return undefined;
}

/** The clone at `head` that a command left when it was killed before it registered it. */
export async function leftClone(host: Host, identity: string, name: string, head: string | null) {
  const path = join(host.paths.rigs, name);
  if (allRigs(host).some((rig) => rig.path === path) || !(await remoteFor(host, path, identity))) return undefined;
  const status = await readStatus((await openClone(host, path)).git);
  const isUntouched = head && status.head === head && status.changed.length === 0;
  return isUntouched && status.branch ? { path, branch: status.branch, head } : undefined;
}

/** Registers nothing. Call it under `whileRegistering`. */
export async function cloneRig(host: Host, address: Address, name: string, wanted: string | undefined, client?: Clone) {
  const { url, login, identity } = address;
  const settings = await carriedSettings(host, client);
  const sshCommand = settings.get("core.sshcommand");
  const outside = new Git(
    host.env,
    { cwd: "/" },
    { ...(sshCommand && { "core.sshCommand": sshCommand }), ...(!login && (await tokenLogin(host, url))) },
  );
  const answer = await askBranches(outside, url, login);
  if (!("tips" in answer)) throw cannotClone(url, answer);
  const branch = canonicalBranch(url, answer, wanted);
  const isHosted = isInside(identity, host.paths.canonicals);
  // A tree's `.lfsconfig` would otherwise send the objects of a landing off the machine.
  if (isHosted) settings.set("lfs.url", pathToFileURL(identity).href);
  const folderOf = (stem: string): string => join(host.paths.rigs, stem);
  const path = folderOf(firstFree(name, (stem) => existsSync(folderOf(stem))));
  let head = "";
  await buildAside(host, path, async (folder) => {
    const result = await cloneWithoutFiles(outside, { url, branch, folder, login });
    if (result.status !== 0) throw cannotClone(url, result);
    const location = { gitDir: join(folder, ".git"), workTree: folder };
    await setConfig(new Git(host.env, location), settings);
    if (client) copyLfsObjects(client.commonDir, location.gitDir);
    if (isShallow(location.gitDir)) {
      const hint = "Run `git fetch --unshallow` there, or name a repository with the whole history.";
      throw refusal("shallow_clone", `${url} is a shallow repository, and merges need the history.`, hint);
    }
    const { git } = await openClone(host, folder);
    head = (await resolveCommit(git, "HEAD")) ?? "";
    await checkOut(git, head);
    if (client && isHosted && hasSubmodules(folder)) await resolveSubmoduleUrls(git, upstreamOf(host, client));
  });
  return { path, branch, head };
}

/** Clones a rig into the Slipway home. Call it under `whileRegistering`. */
export async function addUrl(host: Host, address: Address, options: AddOptions, client?: Clone): Promise<Registration> {
  const { url, identity } = address;
  if (address.login) {
    host.warn("The credentials in the URL are used once and not kept. Later fetches need a git credential helper.");
  }
  const known = rigWithIdentity(host, identity);
  if (known && !options.host) return sameAgain(known, options);
  for (const rig of options.host ? allRigs(host) : []) {
    if (rig.hosted && (await remoteFor(host, rig.path, identity))) return sameAgain(rig, options);
  }
  const name = chooseName(host, options.name, basename(identity));
  const former = await takeBack(host, identity, { ...options, name, client: client?.root });
  if (former) return former;
  const { path, branch, head } = await cloneRig(host, address, name, options.branch, client);
  if (options.host) return addPath(host, path, { ...options, name });
  return register(host, { name, path, identity, url, branch, head, client: client?.root ?? null });
}
