import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { realPath } from "./files/files.ts";
import { layOut, type Paths, xdgFolder } from "./paths.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Everything that an entry point read from its process. No other code looks at `process.env`. */
export interface Host {
  readonly env: Environment;
  readonly paths: Paths;
  /** Where Slipway's own code lives. Never a target. */
  readonly installation: { readonly root: string; readonly entry: string };
  /** Tells the user something that is not the answer. */
  readonly warn: (message: string) => void;
}

export function createHost(options: { env: Environment; entry: string; warn?: (message: string) => void }): Host {
  const userHome = realPath(options.env.HOME || homedir());
  const home = options.env.SLIPWAY_HOME ? realPath(options.env.SLIPWAY_HOME) : undefined;
  const settings = join(home ?? xdgFolder(options.env.XDG_CONFIG_HOME, join(userHome, ".config")), "config.toml");
  const state = home ?? realPath(xdgFolder(options.env.XDG_DATA_HOME, join(userHome, ".local/share")));
  const entry = realPath(options.entry);
  return {
    // A child process starts in another folder, where a relative home would mean something else.
    env: home ? { ...options.env, SLIPWAY_HOME: home } : { ...options.env },
    paths: layOut(userHome, settings, state),
    installation: { root: dirname(dirname(entry)), entry },
    warn: options.warn ?? (() => {}),
  };
}
