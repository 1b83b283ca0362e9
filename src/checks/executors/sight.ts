// What of the host a confined step may see, whatever confines it.
import { existsSync, lstatSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { realPath } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { RecordedEnvironment } from "../../rigs/environment.ts";
import { GLOBAL_NPMRC, localPaths } from "../../rigs/network-settings.ts";
import type { Stage } from "./executor.ts";
import { linksOutOf } from "./links-out.ts";
import { systemPaths } from "./system.ts";
import { toolchainPaths } from "./toolchains.ts";

interface Viewer {
  readonly binding: Binding;
  readonly recorded: RecordedEnvironment;
  readonly granted: readonly string[];
}

const guardedPaths = ({ host: { paths }, rig }: Binding): string[] =>
  [paths.state, paths.settings, rig.path, rig.client ?? "", rig.identity].filter(isAbsolute).map(realPath);

export const hiddenPaths = (binding: Binding): string[] => [
  binding.host.paths.userHome,
  ...guardedPaths(binding),
  ...GLOBAL_NPMRC,
];

/** What any step may read of the host, and what stays hidden even below that. */
export function sightOf({ binding, recorded, granted }: Viewer) {
  const { userHome } = binding.host.paths;
  const guarded = guardedPaths(binding);
  const isShowable = (real: string): boolean =>
    !isInside(userHome, real) && !guarded.some((folder) => isInside(real, folder));
  const showable = (paths: readonly string[]) => paths.filter((path) => existsSync(path) && isShowable(realPath(path)));
  const system = systemPaths();
  const withLinks = (paths: readonly string[]) => [...paths, ...showable(linksOutOf(paths, system))];
  return {
    shown: [...withLinks(system), ...showable(toolchainPaths(recorded, userHome)), ...granted],
    hidden: hiddenPaths(binding),
    /** What a step with the network may read as well. */
    forNetwork: () => withLinks(localPaths(recorded.network)),
  };
}

export const readOnlyFiles = (stage: Stage, root: string): string[] =>
  (stage.readOnly ?? [])
    .map((name) => join(root, name))
    .filter((file) => lstatSync(file, { throwIfNoEntry: false })?.isFile());
