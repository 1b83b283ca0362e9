import { delimiter } from "node:path";
import { digest } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { recordedEnvironment } from "../../rigs/environment.ts";
import type { Executor } from "../executors/executor.ts";
import { toolchainPaths } from "../executors/toolchains.ts";
import { stampOf, stampsOfPrograms } from "./programs.ts";

/** Too many programs to look at for each trial. A package manager replaces them by renaming, which marks the folder. */
const DISTRIBUTION = ["/usr/bin", "/usr/sbin", "/bin", "/sbin"];

function toolchainStamps({ host, rig }: Binding): unknown[] {
  const recorded = recordedEnvironment(host, rig);
  const own = recorded.path.split(delimiter).filter((folder) => !DISTRIBUTION.includes(folder));
  // A shim stays the same when the version behind it changes, but the toolchain's folders do not.
  return toolchainPaths(recorded, host.paths.userHome).map((path) =>
    own.includes(path) ? stampsOfPrograms(path) : stampOf(path),
  );
}

/** A name for all that this machine gives a step. Verdicts and caches are both keyed on it. */
export function machineKey(binding: Binding, executor: Executor): string {
  const { name, confinement, grants, image, path } = executor;
  return digest([
    name,
    confinement,
    grants,
    path,
    process.platform,
    process.arch,
    image?.id ?? toolchainStamps(binding),
  ]);
}
