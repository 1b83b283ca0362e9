// Which folders a toolchain on PATH needs. Only named parts are shown: credentials often lie right beside them.

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { logIgnored } from "../../host/debug.ts";
import { isInside } from "../../host/paths.ts";
import { findProgram } from "../../host/processes/subprocess.ts";
import { MINUTE } from "../../host/values/duration.ts";
import type { RecordedEnvironment } from "../../rigs/environment.ts";

const LIBRARIES = ["lib", "lib32", "lib64", "libexec", "include"];

/** What else an installation needs, by a file that tells its kind. */
const PARTS: Readonly<Record<string, readonly string[]>> = {
  shims: ["bin", "shims", "versions", "version", "installs", "plugins", "pyenv.d", "rbenv.d", "nodenv.d"],
  "pyvenv.cfg": ["pyvenv.cfg"],
  "pkg/tool": ["api", "pkg", "src", "VERSION", "go.env"],
  "lib/modules": ["conf", "jmods", "release"],
  "bin/m2.conf": ["boot", "conf/logging"],
  "conda-meta": ["ssl", "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"],
  "tools/image": ["tools"],
  Cellar: ["Cellar", "opt", "Frameworks", "etc/openssl@3", "etc/ca-certificates"],
};

/** rustup stops when it cannot make its working folders, even where it writes nothing to them. */
const RUSTUP_PARTS = ["toolchains", "settings.toml", "update-hashes", "downloads", "tmp"];

/** The distribution's own programs lead nowhere else, and are too many to follow for each candidate. */
const DISTRIBUTION = ["/usr/bin", "/usr/sbin", "/bin", "/sbin"];

/** The rest of the installation that a `bin` folder belongs to. */
export function partsBeside(folder: string, userHome: string): string[] {
  const prefix = dirname(folder);
  if (!["bin", "sbin", "shims"].includes(basename(folder)) || isInside(userHome, prefix)) return [];
  // Every application keeps its data, keys included, in ~/.local/share.
  const shared = basename(prefix) === ".local" ? [] : ["share"];
  const particular = Object.entries(PARTS).flatMap(([sign, parts]) => (existsSync(join(prefix, sign)) ? parts : []));
  return [...LIBRARIES, ...shared, ...particular].map((part) => join(prefix, part));
}

/** The links in a folder that lead to programs. */
function linkedPrograms(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isSymbolicLink())
      .flatMap((entry) => findProgram(join(folder, entry.name)) ?? []);
  } catch (error) {
    logIgnored("a toolchain's folder cannot be listed", error);
    return [];
  }
}

type Toolchains = Pick<RecordedEnvironment, "path" | "toolchains">;

function findToolchains({ path, toolchains }: Toolchains, userHome: string): string[] {
  const entries = path.split(delimiter).filter((entry) => existsSync(entry));
  const shown = new Set(entries);
  const folders = new Set(entries.map((entry) => realpathSync.native(entry)));
  if (toolchains.JAVA_HOME) folders.add(join(toolchains.JAVA_HOME, "bin"));
  for (const folder of folders) {
    if (DISTRIBUTION.includes(folder) || isInside(userHome, folder)) continue;
    for (const part of [folder, ...partsBeside(folder, userHome)]) shown.add(part);
    for (const link of linkedPrograms(folder)) {
      const program = realpathSync.native(link);
      const packages = /^.*?\/node_modules(?=\/)/.exec(program)?.[0];
      shown.add(link);
      if (packages) shown.add(packages);
      else if (basename(dirname(program)) === "bin") folders.add(dirname(program));
    }
  }
  const { RUSTUP_HOME } = toolchains;
  if (RUSTUP_HOME && findProgram("rustup", path)) {
    for (const part of RUSTUP_PARTS) shown.add(join(RUSTUP_HOME, part));
  }
  return [...shown];
}

const remembered = new Map<string, { state: string; foundAt: number; paths: string[] }>();

/** Paths to show for the recorded toolchains. Some may not exist. Found anew when a folder on `PATH` changes. */
export function toolchainPaths(recorded: Toolchains, userHome: string): string[] {
  const key = JSON.stringify([recorded.path, recorded.toolchains, userHome]);
  const folders = recorded.path.split(delimiter).filter((entry) => existsSync(entry));
  const state = folders
    .map((entry) => statSync(entry))
    .map(({ ino, ctimeMs }) => `${ino} ${ctimeMs}`)
    .join();
  const known = remembered.get(key);
  // A link further along a chain can change unseen, so an answer also expires.
  if (known?.state === state && performance.now() - known.foundAt < MINUTE) return known.paths;
  const paths = findToolchains(recorded, userHome);
  remembered.set(key, { state, foundAt: performance.now(), paths });
  return paths;
}
