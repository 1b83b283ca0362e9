// A worker's side of git. Its rig has objects and places, but no checkout, and it never pushes.
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { configValue, readLocalConfig, setConfig, unsetConfig } from "../../git/config.ts";
import { Git, gitWords, type Overrides } from "../../git/git.ts";
import { resolveCommit, treeOf } from "../../git/history/history.ts";
import { CANDIDATE_REFS } from "../../git/remote/candidate-refs.ts";
import { collectGarbage, initEmpty } from "../../git/remote/clones.ts";
import { tokenOnly } from "../../git/remote/credentials.ts";
import { fetchRef } from "../../git/remote/fetch.ts";
import { fault, refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { layOut } from "../../host/paths.ts";
import { shortSha } from "../../host/values/text.ts";
import { type Address, addressOf } from "../../rigs/address.ts";
import { type Binding, bind } from "../../rigs/binding.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import { recordEnvironment } from "../../rigs/environment.ts";
import { isFolderIdentity } from "../../rigs/identity.ts";
import { buildAside } from "../../rigs/registration/drafts.ts";
import { chooseName, register, rigWithIdentity, whileRegistering } from "../../rigs/registration/register.ts";
import { loadSettings } from "../../settings/settings.ts";
import { FETCH_TOKEN } from "../../settings/token-variables.ts";
import { withLock } from "../../store/processes/locks.ts";
import { type Rig, updateRig } from "../../store/repositories/rigs.ts";
import type { RemoteRequest } from "./request.ts";
import { hintFor, SERVE_HINT, servedUrl } from "./served.ts";

/** The last candidate. It tells the canonical what this rig already has. */
const FETCHED = "refs/slipway/fetched";
const SOURCE_KEY = /^(submodule\..+|lfs)\.url$/;

interface Source extends Address {
  readonly isServed: boolean;
  readonly settings: Overrides;
}

/**
 * A worker keeps all its state in the home's folder `worker`, so it shares no rig, place or cache with a runner of the
 * same home. `state` stays the whole home, which the sandbox hides. Safe to apply twice.
 */
export function workerHome(host: Host): Host {
  const { userHome, settings, state } = host.paths;
  const folder = join(state, "worker");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return { ...host, paths: { ...layOut(userHome, settings, folder), state } };
}

async function sourceOf(host: Host, { url, hosted, sources }: RemoteRequest): Promise<Source> {
  // Any other key could name a program for git to run.
  const settings = Object.fromEntries(Object.entries(sources).filter(([key]) => SOURCE_KEY.test(key)));
  const server = hosted === null ? undefined : (await loadSettings(host)).temporal?.serve_url;
  if (hosted !== null && server !== undefined) {
    const address = addressOf(servedUrl(server, hosted), "/");
    return { ...address, isServed: true, settings: { ...settings, "lfs.url": `${address.url}/info/lfs` } };
  }
  const address = addressOf(url, "/");
  if (isFolderIdentity(address.identity) && !existsSync(address.identity)) {
    const hint = hosted === null ? "Mount it there at that path, or use a canonical that has a URL." : SERVE_HINT;
    throw fault(UNREACHABLE, `The canonical is the folder ${url}, which the worker's machine does not have.`, hint);
  }
  if (hosted !== null) settings["lfs.url"] = pathToFileURL(address.identity).href;
  return { ...address, isServed: false, settings };
}

/** The rigs whose `PATH` and grants this process has recorded. */
const recorded = new Set<string>();

/** Makes the rig on first use and after it was deleted, and keeps its settings as the request has them. */
async function rigFor(host: Host, request: RemoteRequest, { url, identity, settings }: Source): Promise<Rig> {
  const { branch, base: head } = request;
  const made = (name: string): Rig =>
    register(host, { name, path: join(host.paths.rigs, name), identity, url, branch, head, client: null }).rig;
  const known = rigWithIdentity(host, identity) ?? made(chooseName(host, undefined, request.rig));
  if (known.url !== url || known.branch !== branch) updateRig(host, known.id, { url, branch });
  const rig = { ...known, url, branch };
  if (!existsSync(rig.path)) {
    await buildAside(host, rig.path, (draft) => initEmpty(new Git(host.env, { cwd: "/" }), draft, request.commit));
  }
  const git = new Git(host.env, { gitDir: join(rig.path, ".git") });
  const config = await readLocalConfig(git);
  const wanted = Object.entries({ ...settings, "remote.origin.url": url });
  await setConfig(
    git,
    wanted.filter(([key, value]) => configValue(config, key) !== value),
  );
  for (const key of config.keys()) if (SOURCE_KEY.test(key) && !(key in settings)) await unsetConfig(git, key);
  if (!recorded.has(rig.path)) await recordEnvironment(host, rig);
  recorded.add(rig.path);
  return rig;
}

async function fetchInto({ git, gitDir, remote }: Binding, ref: string, source: Source): Promise<string | undefined> {
  // Nobody runs git in this rig by hand, so nothing else would.
  await collectGarbage(git);
  // Only a fetch that was killed can have left it.
  rmSync(join(gitDir, `${FETCHED}.lock`), { force: true });
  const result = await fetchRef(git, remote, ref, FETCHED, { mirrorTags: true });
  if (result.status === 0) return resolveCommit(git, FETCHED);
  const message = `The worker could not fetch the candidate from ${source.url}: ${gitWords(result)}`;
  if (!source.isServed) throw fault(UNREACHABLE, message, "Give git on the worker's machine read access to it.");
  throw fault(UNREACHABLE, message, hintFor(result));
}

/**
 * The worker's rig, holding the request's commit and base. Git hashes what it receives, so the tree is proven and not
 * taken on trust. Run the trial with the binding's own `host`, which is `workerHome(caller)`.
 */
export async function fetchCandidate(caller: Host, request: RemoteRequest): Promise<Binding> {
  const { ref, commit, tree, base } = request;
  if (!ref.startsWith(CANDIDATE_REFS) || !/^[\w/]+$/.test(ref)) {
    throw refusal("bad_request", "The run names no candidate ref.", "Run the same version of Slipway on all machines.");
  }
  const host = workerHome(caller);
  const source = await sourceOf(host, request);
  const rig = await whileRegistering(host, () => rigFor(host, request, source));
  const binding = await bind(host, rig, source.isServed ? tokenOnly(source.url, FETCH_TOKEN) : {});
  const fetched = await withLock(host, `fetch-${rig.id}`, () => fetchInto(binding, ref, source));
  const hint = `Make sure that nobody else writes to ${CANDIDATE_REFS}* on the canonical, then try again.`;
  if (fetched !== commit || (await treeOf(binding.git, commit)) !== tree) {
    const wanted = `the commit ${shortSha(commit)} with the tree ${shortSha(tree)}`;
    throw fault("wrong_tree", `${ref} at ${source.url} does not hold ${wanted}.`, hint);
  }
  if ((await resolveCommit(binding.git, base)) !== base) {
    throw fault("wrong_tree", `The candidate ${shortSha(commit)} was not formed on ${shortSha(base)}.`, hint);
  }
  return binding;
}
