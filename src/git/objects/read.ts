import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { readText } from "../../host/files/files.ts";
import type { Git } from "../git.ts";
import { conversation } from "./conversation.ts";

export interface GitObject {
  readonly id: string;
  readonly size: number;
  /** Empty when only `info` was asked for. */
  readonly bytes: Buffer;
}

const catFile = conversation(["cat-file", "--batch-command"]);

const FOUND = /^([0-9a-f]+) \w+ (\d+)$/;

export const isObjectId = (text: string): boolean => /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

/** An id or a full ref, perhaps peeled. Any other text may be a user's, and may not fit on a line. */
function isPlainName(name: string): boolean {
  const bare = name.replace(/\^\{\w+\}$/, "");
  return isObjectId(bare) || /^refs(\/[\w-]+(\.[\w-]+)*)+$/.test(bare);
}

/**
 * Asks a git that is already running. `undefined` is no answer, as for an odd name or a broken repository: the caller
 * then runs a command of its own, which fails in git's words.
 */
export async function readObject(
  git: Git,
  name: string,
  part: "info" | "contents",
): Promise<GitObject | "missing" | undefined> {
  if (!isPlainName(name)) return undefined;
  const sizeOfBody = (line: string): number => (part === "info" ? 0 : Number(FOUND.exec(line)?.[2] ?? -1) + 1);
  const reply = await catFile(git)(`${part} ${name}`, sizeOfBody);
  if (reply?.line === `${name} missing`) return "missing";
  const [, id, size] = FOUND.exec(reply?.line ?? "") ?? [];
  return reply && id ? { id, size: Number(size), bytes: reply.body.subarray(0, -1) } : undefined;
}

/** As `readObject`, for one that should be there. */
export async function presentObject(git: Git, name: string, part: "info" | "contents"): Promise<GitObject | undefined> {
  const object = await readObject(git, name, part);
  return object === "missing" ? undefined : object;
}

/** In a shallow or grafted repository, git gives some commits other parents than they name. */
function mayBeGrafted({ location }: Git): boolean {
  if (!("gitDir" in location)) return true;
  const commonDir = resolve(location.gitDir, readText(join(location.gitDir, "commondir"))?.trimEnd() ?? ".");
  return ["shallow", "info/grafts"].some((name) => existsSync(join(commonDir, name)));
}

/** `undefined` unless `id` is the full id of a commit that is here, and git would walk to the same parents. */
export async function parentsOf(git: Git, id: string): Promise<string[] | undefined> {
  if (mayBeGrafted(git)) return undefined;
  const commit = await presentObject(git, `${id}^{commit}`, "contents");
  if (commit?.id !== id) return undefined;
  return /^tree \w+\n((?:parent \w+\n)*)/.exec(commit.bytes.toString("latin1"))?.[1]?.match(/\w{40,}/g) ?? [];
}
