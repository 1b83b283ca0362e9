// The values that a change's agent and model need. They come from the command that created or retried the change,
// never from whichever one started the runner.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomically } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { changeFolder } from "./folder.ts";

const fileOf = (host: Host, id: number): string => join(changeFolder(host, id), "variables.json");

export function keepVariables(host: Host, id: number, names: readonly string[]): void {
  const values = names.map((name) => [name, host.env[name] ?? null]);
  writeAtomically(fileOf(host, id), JSON.stringify(values), 0o600);
}

const keptOf = (host: Host, id: number): [string, string | null][] => JSON.parse(readText(fileOf(host, id)) ?? "[]");

export const keptValues = (host: Host, id: number): string[] => keptOf(host, id).flatMap(([, value]) => value ?? []);

/** A variable that the command lacked is unset here too. */
export function withVariables(host: Host, id: number): Host {
  const kept = keptOf(host, id);
  return {
    ...host,
    env: { ...host.env, ...Object.fromEntries(kept.map(([name, value]) => [name, value ?? undefined])) },
  };
}

export const forgetVariables = (host: Host, id: number): void => rmSync(fileOf(host, id), { force: true });
