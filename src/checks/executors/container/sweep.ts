// A container outlives its step only when its watcher died with Slipway, as in a power cut.
import { hostname } from "node:os";
import { realPath, uniqueName } from "../../../host/files/files.ts";
import type { Host } from "../../../host/host.ts";
import { hasEnded } from "../../../host/processes/own-processes.ts";
import { digest } from "../../../host/values/text.ts";
import { askEngine, type Engine } from "./engine.ts";

/** Several homes, and several machines, may share one engine. */
export const homeLabel = (host: Host): string =>
  `slipway.home=${digest([hostname(), realPath(host.paths.state)]).slice(0, 32)}`;

export const containerName = (): string => `slipway-${process.pid}-${uniqueName()}`;

function isOrphan(name: string): boolean {
  const owner = /^slipway-(\d+)-[0-9a-f]+$/.exec(name)?.[1];
  return owner !== undefined && hasEnded(Number(owner));
}

const swept = new Set<string>();

/** Removes the containers that an ended process of this home started. Once in a process is enough. */
export async function sweepContainers(host: Host, engine: Engine): Promise<void> {
  const label = homeLabel(host);
  const key = JSON.stringify([label, engine]);
  if (swept.has(key)) return;
  swept.add(key);
  const { stdout } = await askEngine(engine, ["ps", "--all", "--filter", `label=${label}`, "--format", "{{.Names}}"]);
  const orphans = stdout.split("\n").filter(isOrphan);
  if (orphans.length > 0) await askEngine(engine, ["rm", "--force", "--volumes", ...orphans]);
}
