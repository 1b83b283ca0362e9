// When a runner makes way for other code.
import { existsSync } from "node:fs";
import type { Host } from "../host/host.ts";
import { type Implementation, isStale, readImplementation } from "../host/installation.ts";
import { runnerRecord } from "../store/processes/runner.ts";

/** The entry point that is to take over, or `undefined` while this runner stays. It holds while it exists. */
export type Succession = () => string | undefined;

function isHigher(version: string, other: string): boolean {
  const release = (text: string): string => text.replace(/[-+].*/, "");
  return release(version).localeCompare(release(other), "en", { numeric: true }) > 0;
}

/** A runner that took over yields only to a higher version, so two installations cannot evict each other for ever. */
function yieldsTo(own: Implementation, other: Implementation, tookOver: boolean): boolean {
  if (other.build === null || (other.build === own.build && other.version === own.version)) return false;
  return !tookOver || isHigher(other.version, own.version);
}

export function watchSuccession(host: Host): Succession {
  const { entry } = host.installation;
  const startup = readImplementation(entry);
  let successor: string | undefined;
  function look(): string | undefined {
    const { summoner, tookOver } = runnerRecord(host);
    if (summoner && yieldsTo(startup, readImplementation(summoner), tookOver)) return summoner;
    return isStale(startup, readImplementation(entry)) ? entry : undefined;
  }
  return () => {
    successor ??= look();
    // In the middle of an upgrade there is no code to make way for, so this runner goes on.
    if (successor !== undefined && !existsSync(successor)) successor = undefined;
    return successor;
  };
}
