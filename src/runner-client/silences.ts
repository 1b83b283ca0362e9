// How other processes learn that the runner is waiting for a remote that has gone silent.
import { join } from "node:path";
import { type Silence, silentTransfers } from "../git/remote/transfer.ts";
import { explain } from "../host/errors.ts";
import { readText, writeAtomically } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { runnerPid } from "./summon.ts";

interface Notice {
  /** A runner that was killed leaves its notice behind. */
  readonly pid: number;
  readonly silences: readonly Silence[];
}

const fileOf = (host: Host): string => join(host.paths.runner, "silences.json");

/** Returns a function that the runner calls at each turn. It writes only what is new, and says whether it did. */
export function silencePublisher(host: Host, pid: number): () => boolean {
  const textOf = (silences: readonly Silence[]): string => JSON.stringify({ pid, silences } satisfies Notice);
  let published = textOf([]);
  return () => {
    const text = textOf(silentTransfers());
    if (text === published) return false;
    published = text;
    try {
      writeAtomically(fileOf(host), text);
    } catch (error) {
      host.warn(`A silent transfer cannot be shown: ${explain(error).message}`);
    }
    return true;
  };
}

/** What the runner is waiting for in a rig, if that is a silent transfer. */
export function silenceIn(host: Host, rig: Rig | undefined): string | undefined {
  const text = readText(fileOf(host));
  const notice = text ? (JSON.parse(text) as Notice) : undefined;
  const silence = notice?.silences.find(({ folder }) => folder === rig?.path);
  if (!silence || notice?.pid !== runnerPid(host)) return undefined;
  return `waiting for the canonical: git ${silence.command} has gone silent`;
}
