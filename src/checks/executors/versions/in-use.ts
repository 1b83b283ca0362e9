// Which version managers a rig's steps need help with. pyenv, rbenv and rustup need none: their shims fail by themselves.
import { delimiter, join } from "node:path";
import { isInside } from "../../../host/paths.ts";
import type { RecordedEnvironment } from "../../../rigs/environment.ts";

/** The folder in which each keeps its versions. */
export type Homes = Readonly<Partial<Record<"mise" | "nvm" | "fnm" | "uv", string>>>;

export function managerHomes({ path, toolchains: { NVM_DIR }, managers = {} }: RecordedEnvironment): Homes {
  const entries = path.split(delimiter);
  return {
    // A rig of an earlier version has only its `PATH` to tell by.
    mise:
      managers.MISE_DATA_DIR ?? entries.flatMap((entry) => /^.*\/mise(?=\/(?:shims$|installs\/))/.exec(entry) ?? [])[0],
    nvm: NVM_DIR && entries.some((entry) => isInside(entry, NVM_DIR)) ? NVM_DIR : undefined,
    fnm: managers.FNM_DIR,
    uv: managers.UV_PYTHON_INSTALL_DIR,
  };
}

/** `mise activate` puts the versions of one folder on `PATH`. The shims choose them for whichever a step is in. */
export function withMiseShims(recorded: RecordedEnvironment, home: string | undefined): RecordedEnvironment {
  if (!home) return recorded;
  const shims = join(home, "shims");
  const entries = recorded.path.split(delimiter).map((entry) => (isInside(entry, home) ? shims : entry));
  return { ...recorded, path: [...new Set(entries.includes(shims) ? entries : [shims, ...entries])].join(delimiter) };
}
