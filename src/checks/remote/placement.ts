import type { Host } from "../../host/host.ts";
import type { Settings } from "../../settings/settings.ts";
import type { TemporalSettings } from "../../settings/temporal.ts";
import { projectOfRig } from "../../store/apps/projects.ts";

export const staysHere = (host: Host, rigId: number): boolean => projectOfRig(host, rigId) !== undefined;

/**
 * Where a rig's trials go, or `undefined` when they run here. A project's always do: its built-in checks compare with
 * what earlier ones left on this machine, and the bundle that passed is the one that this machine serves.
 */
export const remoteFor = (host: Host, { runs, temporal }: Settings, rigId: number): TemporalSettings | undefined =>
  runs.executor === "temporal" && !staysHere(host, rigId) ? temporal : undefined;
