// An agent's private home. It gets a copy of its login, since the real files sit beside hooks that the user runs.
import { existsSync, lstatSync } from "node:fs";
import { isAbsolute, join, relative } from "node:path";
import { parse } from "jsonc-parser/lib/esm/main.js";
import { readText, realPath, writeAtomically } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import type { LoginFile } from "./preset-table.ts";

const RENEWED = /^((access|refresh|id)_?(token)?|expires(_?at)?|expiry_date|last_refresh)$/i;
const LARGEST_LOGIN = 1024 * 1024;

const isTable = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function sourceOf({ env, paths }: Host, { path, movedBy: [variable, folder] }: LoginFile): string {
  const moved = env[variable];
  return moved && isAbsolute(moved) ? join(moved, relative(folder, path)) : join(paths.userHome, path);
}

function onlyKeys(text: string, keys: readonly string[]): string {
  const all: unknown = parse(text);
  return JSON.stringify(
    Object.fromEntries(Object.entries(isTable(all) ? all : {}).filter(([key]) => keys.includes(key))),
  );
}

/** `old` with the tokens and dates of `renewed`. No key is added, and no other value changes. */
function withTokens(old: unknown, renewed: unknown, key = ""): unknown {
  if (isTable(old) && isTable(renewed)) {
    return Object.fromEntries(
      Object.entries(old).map(([name, value]) => [name, withTokens(value, renewed[name], name)]),
    );
  }
  return RENEWED.test(key) && typeof old !== "object" && typeof old === typeof renewed && renewed ? renewed : old;
}

/** A refresh token may work only once, so losing the new one would log the user out. */
function keepRenewal(source: string, lent: string, copy: string): void {
  const entry = existsSync(copy) && realPath(copy) === copy ? lstatSync(copy) : undefined;
  if (!entry?.isFile() || entry.size > LARGEST_LOGIN || readText(source) !== lent) return;
  const old: unknown = parse(lent);
  const renewed = JSON.stringify(withTokens(old, parse(readText(copy) ?? "")), null, 2);
  if (renewed !== JSON.stringify(old, null, 2)) writeAtomically(realPath(source), `${renewed}\n`, 0o600);
}

/** Copies a login into `home`, a real path. Call the result once the agent has ended, to keep renewed tokens. */
export function lendLogin(host: Host, files: readonly LoginFile[], home: string): () => void {
  const lent = files.flatMap((file) => {
    const [source, copy] = [sourceOf(host, file), join(home, file.path)];
    const text = readText(source);
    if (text === undefined) return [];
    writeAtomically(copy, file.keys ? onlyKeys(text, file.keys) : text, 0o600);
    return file.renews ? [{ source, text, copy }] : [];
  });
  return () => {
    for (const { source, text, copy } of lent) keepRenewal(source, text, copy);
  };
}
