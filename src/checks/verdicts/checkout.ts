// Only a checkout shows that a tree can be checked out, and a trial that reuses every pass makes none. This finds the
// changes that could fail one. It reads only the folders that differ, and asks a git that is already running.
import type { Git } from "../../git/git.ts";
import { presentObject } from "../../git/objects/read.ts";
import { entriesOf, type TreeEntry } from "../../git/objects/trees.ts";
import { leasePlace } from "../places/places.ts";
import type { TrialRequest } from "../trial-types.ts";

const [FOLDER, FILE] = ["40000", /^100(644|755)$/];
const [ATTRIBUTES, MODULES] = [".gitattributes", ".gitmodules"];
/** Printable ASCII without slashes, of a length that every file system takes. */
const PLAIN_NAME = /^[ -.0-[\]-~]{1,255}$/;
const RESERVED_NAME = /^(\.\.?$|(\.git|git~\d)([ .:]|$))/i;
/** macOS allows 1,024. */
const PLAIN_PATH_BYTES = 1000;
const LFS_POINTER_BYTES = 1024;

/** By name, with one character for each byte. `undefined` when it cannot be read, or has a name twice. */
async function readFolder(git: Git, id: string | undefined): Promise<Map<string, TreeEntry> | undefined> {
  if (id === undefined) return new Map();
  const tree = await presentObject(git, `${id}^{tree}`, "contents");
  const entries = tree && entriesOf(tree, "latin1");
  const named = new Map(entries?.map((entry) => [entry.path, entry]));
  return named.size === entries?.length ? named : undefined;
}

const textOf = async (git: Git, id: string): Promise<string | undefined> =>
  (await presentObject(git, id, "contents"))?.bytes.toString("latin1");

/** `attributes`: the text of every `.gitattributes` above it. Which paths they match is left to git. */
async function isPlainFile(git: Git, { mode, id }: TreeEntry, attributes: string): Promise<boolean> {
  if (!FILE.test(mode) || attributes.includes("working-tree-encoding")) return false;
  if (!attributes.includes("filter=lfs")) return true;
  const size = (await presentObject(git, id, "info"))?.size ?? 0;
  return size > LFS_POINTER_BYTES || (await textOf(git, id))?.includes("oid sha256:") === false;
}

async function arePlain(git: Git, old: string | undefined, now: string, folder = "", above = ""): Promise<boolean> {
  const [before, after] = await Promise.all([readFolder(git, old), readFolder(git, now)]);
  if (!before || !after) return false;
  const differs = (name: string): boolean =>
    before.get(name)?.id !== after.get(name)?.id || before.get(name)?.mode !== after.get(name)?.mode;
  if (differs(ATTRIBUTES) || differs(MODULES)) return false;
  const own = after.get(ATTRIBUTES);
  const text = own ? await textOf(git, own.id) : "";
  if (text === undefined) return false;
  for (const [name, entry] of after) {
    if (!differs(name)) continue;
    const [was, path] = [before.get(name), folder + name];
    if (!was && (!PLAIN_NAME.test(name) || RESERVED_NAME.test(name) || path.length > PLAIN_PATH_BYTES)) return false;
    const isPlain =
      entry.mode === FOLDER
        ? arePlain(git, was?.mode === FOLDER ? was.id : undefined, entry.id, `${path}/`, above + text)
        : isPlainFile(git, entry, above + text);
    if (!(await isPlain)) return false;
  }
  return true;
}

/** For a tree whose passes are all reused. Throws as a trial's checkout would. */
export async function requireCheckout({ binding, policy, base, commit, tree, only }: TrialRequest): Promise<void> {
  // Nothing lands on a part of the checks, and a check of the whole tree has passed in a checkout of it.
  if (only || policy.checks.some(({ inputs, trace }) => !inputs && !trace)) return;
  if (commit === base || (await arePlain(binding.git, base, tree))) return;
  // As under an overlay, nothing writes to the place, so it needs no scrub.
  await (await leasePlace(binding, commit, true)).release();
}
