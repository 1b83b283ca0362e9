// The installation root answers for Slipway's own version and staleness, and for nothing else.

import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { logIgnored } from "./debug.ts";
import { readText, unlessMissing } from "./files/files.ts";
import { nodeCrypto } from "./values/crypto.ts";

export interface Implementation {
  readonly kind: "checkout" | "package";
  readonly version: string;
  /** The entry names its code pack by content, so its hash covers all the code. `null` when it is gone. */
  readonly build: string | null;
  /** A checkout's commit, or else `build`. */
  readonly head: string | null;
}

function readManifest(root: string): { name?: unknown; version?: unknown } {
  try {
    return JSON.parse(readText(join(root, "package.json")) ?? "") ?? {};
  } catch (error) {
    // An upgrade may be halfway through it.
    logIgnored("Slipway's package.json is unreadable", error);
    return {};
  }
}

/** From git's files: the runner asks twice a second, and git itself would answer for an enclosing project. */
function checkoutHead(root: string): string | undefined {
  const line = (folder: string, name: string): string | undefined => readText(join(folder, name))?.trim();
  const isLinked = unlessMissing(() => statSync(join(root, ".git")))?.isFile();
  const gitDir = resolve(root, (isLinked && line(root, ".git")?.replace(/^gitdir: /, "")) || ".git");
  const commonDir = resolve(gitDir, line(gitDir, "commondir") ?? ".");
  const head = line(gitDir, "HEAD");
  const ref = head?.match(/^ref: (.+)/)?.[1];
  const packed = (): string | undefined =>
    line(commonDir, "packed-refs")
      ?.split("\n")
      .find((entry) => entry.endsWith(` ${ref}`));
  return (ref ? (line(commonDir, ref) ?? packed()) : head)?.match(/^[0-9a-f]{40,64}/)?.[0];
}

/** What is installed at an entry point now. Starts no process. */
export function readImplementation(entry: string): Implementation {
  const root = dirname(dirname(entry));
  const { name, version } = readManifest(root);
  const build =
    unlessMissing(() => nodeCrypto().createHash("sha256").update(readFileSync(entry)).digest("hex")) ?? null;
  const commit = name === "slipway" ? checkoutHead(root) : undefined;
  return { kind: commit ? "checkout" : "package", version: String(version ?? "0"), build, head: commit ?? build };
}

export const isStale = (startup: Implementation, current: Implementation): boolean =>
  startup.head !== current.head || startup.build !== current.build;
