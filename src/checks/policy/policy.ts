import type { Git } from "../../git/git.ts";
import { MODE, readBlob, rootEntriesNamed, type TreeEntry } from "../../git/objects/trees.ts";
import { SlipwayError } from "../../host/errors.ts";
import { badPolicy, oversizePolicy, POLICY_SIZE_LIMIT } from "./refusals.ts";
import { POLICY_FILE, type Policy, type PolicyState } from "./types.ts";

const REMEMBERED = 256;
/** By blob id, which names the content in any repository. */
const seen = new Map<string, PolicyState>();

const NOT_A_FILE: Record<string, string> = {
  [MODE.link]: "a symbolic link",
  [MODE.folder]: "a folder",
  [MODE.submodule]: "a submodule",
};

/** Throws a refusal that names the mistake. */
export async function parsePolicy(source: string, needsCheck = true): Promise<Policy> {
  return (await import("./schema.ts")).toPolicy(source, needsCheck);
}

/** Why a root's entries with the policy's name are not one plain file of exactly that name. */
function misfit(entries: readonly TreeEntry[]): string | undefined {
  const stray = entries.find(({ path }) => path !== POLICY_FILE);
  if (stray && entries.length > 1) return `${stray.path} differs from ${POLICY_FILE} only in letter case. Keep one.`;
  if (stray) return `The policy is named ${stray.path}, but must be ${POLICY_FILE}, in lower case.`;
  const kind = NOT_A_FILE[entries[0]?.mode ?? ""];
  return kind && `${POLICY_FILE} is ${kind}, but must be a plain file.`;
}

/** A link or a misnamed file can hold a valid policy's very blob, so its id says more than the blob's. */
const idOf = (entries: readonly TreeEntry[]): string | undefined =>
  misfit(entries) ? entries.map(({ id, mode, path }) => `${id}:${mode}:${path}`).join() : entries[0]?.id;

async function judge(id: string, source: string, needsCheck: boolean): Promise<PolicyState> {
  try {
    return { kind: "valid", id, policy: await parsePolicy(source, needsCheck) };
  } catch (error) {
    if (error instanceof SlipwayError) return { kind: "invalid", id, error };
    throw error;
  }
}

/** The policy file of a commit or a tree. `policyOf` adds what a project has built in. */
export async function readPolicy(git: Git, treeish: string, { needsCheck = true } = {}): Promise<PolicyState> {
  const entries = await rootEntriesNamed(git, treeish, POLICY_FILE);
  const [id, problem] = [idOf(entries), misfit(entries)];
  if (id === undefined) return { kind: "none", id };
  if (problem) return { kind: "invalid", id, error: badPolicy(problem) };
  if (entries.some(({ size }) => size > POLICY_SIZE_LIMIT)) return { kind: "invalid", id, error: oversizePolicy() };
  const key = `${id} ${needsCheck}`;
  const state = seen.get(key) ?? (await judge(id, await readBlob(git, id), needsCheck));
  if (seen.size >= REMEMBERED) seen.clear();
  seen.set(key, state);
  return state;
}

/** The `id` that `readPolicy` would give, without reading the file. */
export const policyId = async (git: Git, treeish: string): Promise<string | undefined> =>
  idOf(await rootEntriesNamed(git, treeish, POLICY_FILE));
