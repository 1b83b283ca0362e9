// What each version manager needs inside a step, and how it is asked for the versions that a tree pins.
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { parse, stringify } from "smol-toml";
import { logIgnored } from "../../../host/debug.ts";
import { listFolder, readText, realPath } from "../../../host/files/files.ts";
import { isInside } from "../../../host/paths.ts";
import type { RecordedEnvironment } from "../../../rigs/environment.ts";
import type { Variables } from "../../../rigs/network-settings.ts";
import { toolchainPaths } from "../toolchains.ts";
import type { Homes } from "./in-use.ts";

export interface Manager {
  readonly name: string;
  /** Read-only, and part of every verdict's key. */
  readonly shown: readonly string[];
  readonly variables: Variables;
  /** The text of a file, by the variable that names it. */
  readonly files?: Variables;
  /** It has no say in a tree without one of these. Absent: it always has. */
  readonly pins?: readonly string[];
  /** A script that fails if a pinned version is not installed. It may print a program whose folder goes first on `PATH`. */
  readonly ask: string;
  readonly install: string;
}

type Table = Record<string, unknown>;

const inside = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));
const foldersIn = (folder: string): string[] => inside(folder).filter((path) => existsSync(`${path}/`));

function readToml(file: string): Record<string, Table | undefined> {
  try {
    return parse(readText(file) ?? "") as Record<string, Table>;
  } catch (error) {
    // mise says so itself, in every shell.
    logIgnored("a config of mise is not TOML", error);
    return {};
  }
}

function readToolVersions(file: string): Table {
  const lines = (readText(file) ?? "").split("\n").map((line) => line.replace(/#.*/, "").trim().split(/\s+/));
  return Object.fromEntries(lines.flatMap(([tool, ...versions]) => (versions.length > 0 ? [[tool, versions]] : [])));
}

const CHOOSES_VERSIONS = /^(idiomatic|legacy)_version_file|^(dis|en)able_tools$/;

/** The user's own choice of versions, without the rest of those files, which may hold tokens. */
function miseDefaults(global: string, userHome: string): string {
  const configs = [
    ...inside(join(dirname(global), "conf.d"))
      .filter((file) => file.endsWith(".toml"))
      .sort()
      .map(readToml),
    readToml(global),
    { tools: readToolVersions(join(userHome, ".tool-versions")) } as ReturnType<typeof readToml>,
    ...["mise.toml", ".mise.toml"].map((name) => readToml(join(userHome, name))),
  ];
  const merged = (...names: string[]): Table =>
    Object.assign({}, ...configs.flatMap((config) => names.map((name) => config[name])));
  const settings = Object.entries(merged("settings")).filter(([name]) => CHOOSES_VERSIONS.test(name));
  const aliases = ["alias", "tool_alias"].filter((name) => Object.keys(merged(name)).length > 0);
  return stringify({
    ...Object.fromEntries(["tools", ...aliases].map((name) => [name, merged(name)])),
    settings: Object.fromEntries(settings),
  });
}

function mise(home: string, { managers }: RecordedEnvironment, userHome: string): Manager {
  const tools = foldersIn(join(home, "installs"));
  // `mise link` makes a version of a folder that lies elsewhere.
  const linked = tools.flatMap(foldersIn).filter((version) => !isInside(realPath(version), realPath(home)));
  const path = [join(home, "shims"), ...linked.map((version) => join(version, "bin"))].join(delimiter);
  const parts = toolchainPaths({ path, toolchains: {} }, userHome).filter((part) => !isInside(userHome, part));
  const global = managers?.MISE_GLOBAL_CONFIG_FILE ?? join(userHome, ".config/mise/config.toml");
  const program = `"$(command -v mise || readlink "$(ls -d "$MISE_DATA_DIR"/shims/* | head -n 1)")"`;
  return {
    name: "mise",
    shown: [...parts, ...tools],
    // Once a look-up on the network has failed, a shim runs the system's version. Offline, it fails.
    variables: { MISE_DATA_DIR: home, MISE_OFFLINE: "1", MISE_TRUSTED_CONFIG_PATHS: "/" },
    files: { MISE_GLOBAL_CONFIG_FILE: miseDefaults(global, userHome) },
    ask: `! ${program} ls --current --missing 2>&1 | grep -E '\\(missing\\)|Failed to resolve' >&2`,
    install: "mise install",
  };
}

const nvm = (home: string): Manager => ({
  name: "nvm",
  shown: ["nvm.sh", "alias", "alias/lts", "versions/node"].map((name) => join(home, name)),
  variables: {},
  pins: [".nvmrc"],
  ask: `bash -c '. "$NVM_DIR/nvm.sh" --no-use && nvm use >&2 && command -v node'`,
  install: "nvm install",
});

const fnm = (home: string): Manager => ({
  name: "fnm",
  shown: ["aliases", "node-versions"].map((name) => join(home, name)),
  variables: { FNM_DIR: home },
  pins: [".node-version", ".nvmrc"],
  ask: "fnm exec -- sh -c 'command -v node'",
  install: "fnm install",
});

const uv = (home: string): Manager => ({
  name: "uv",
  shown: [home],
  variables: { UV_PYTHON_INSTALL_DIR: home },
  pins: ["uv.lock"],
  // Any other failure is the tree's own.
  ask: "! uv python find --system 2>&1 | grep 'No interpreter found' >&2",
  install: "uv python install",
});

export const managersAt = (homes: Homes, recorded: RecordedEnvironment, userHome: string): Manager[] =>
  [
    homes.mise && mise(homes.mise, recorded, userHome),
    homes.nvm && nvm(homes.nvm),
    homes.fnm && fnm(homes.fnm),
    homes.uv && listFolder(homes.uv).some((name) => !name.startsWith(".")) && uv(homes.uv),
  ].flatMap((manager) => manager || []);
