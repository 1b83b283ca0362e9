// What a rig's runs take from the user's shell. It is recorded, so no run depends on which command started the runner.

import { existsSync, rmSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { logIgnored } from "../host/debug.ts";
import { readText, realPath, writeAtomically } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { isInside } from "../host/paths.ts";
import { loadSettings } from "../settings/settings.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { type NetworkSettings, readNetworkSettings, type Variables } from "./network-settings.ts";
import { type Preferences, readPreferences } from "./preferences.ts";

export interface RecordedEnvironment {
  readonly path: string;
  /** Where toolchains live, and which version of each is chosen. */
  readonly toolchains: Variables;
  readonly network: NetworkSettings;
  /** The values of the variables that `[sandbox] env` names. */
  readonly granted: Variables;
  readonly preferences?: Preferences;
  /** How Podman or Docker finds its own settings, storage and daemon. No step gets these. */
  readonly engine?: Variables;
  /** Where the shell's version managers keep their files. Absent when it has none. */
  readonly managers?: Variables;
}

type Owner = Pick<Rig, "id" | "path" | "client">;

const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin";

/** The variables that name a toolchain's home, and its usual folder in the user's home. */
const TOOLCHAIN_HOMES: Readonly<Record<string, string | undefined>> = {
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  NODENV_ROOT: ".nodenv",
  ASDF_DATA_DIR: ".asdf",
  VOLTA_HOME: ".volta",
  NVM_DIR: undefined,
  GOROOT: undefined,
  JAVA_HOME: undefined,
  DOTNET_ROOT: undefined,
};
const ENGINE_VARIABLES = [
  ...["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"],
  ...["CONTAINERS_CONF", "CONTAINERS_STORAGE_CONF", "DOCKER_CONFIG", "DOCKER_CONTEXT", "DOCKER_HOST"],
];
const VERSION_CHOICES = ["RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "NODENV_VERSION"];
/** Toolchains that are installed with `git clone`, so their folders look like checkouts. */
const CLONED_TOOLCHAIN = /^\.?(\w+env|nvm|asdf|rvm|(home|linux)brew|flutter|emsdk|vcpkg)$/i;

const fileOf = (host: Host, rig: Pick<Rig, "id">): string => join(host.paths.environments, `${rig.id}.json`);

export const valuesOf = (host: Host, names: readonly string[]): Variables =>
  Object.fromEntries(names.flatMap((name) => (host.env[name] === undefined ? [] : [[name, host.env[name]]])));

/** A home that is kept in git, or the root folder, does not make everything below it a checkout. */
function isInCheckout(host: Host, folder: string): boolean {
  if (isInside(host.paths.userHome, folder)) return false;
  if (existsSync(join(folder, ".git"))) return !CLONED_TOOLCHAIN.test(basename(folder));
  return isInCheckout(host, dirname(folder));
}

/** This process's `PATH`, less the entries through which a checkout could supply programs. */
export function trustedPath(host: Host, rig?: Owner): string {
  const barred = [host.paths.state, rig?.path, rig?.client].flatMap((folder) => (folder ? [realPath(folder)] : []));
  const isTrusted = (entry: string): boolean => {
    try {
      const real = realPath(entry);
      return !barred.some((folder) => isInside(real, folder)) && !isInCheckout(host, real);
    } catch (error) {
      // A folder that the user cannot enter supplies nothing.
      logIgnored("a folder on the PATH cannot be entered", error);
      return false;
    }
  };
  const entries = (host.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  const kept = entries
    // fnm gives each shell a link of its own, which goes with that shell.
    .map((entry) => (entry.includes("/fnm_multishells/") ? realPath(entry) : resolve(entry)))
    .filter((entry) => !entry.endsWith("/node_modules/.bin") && isTrusted(entry));
  return [...new Set(kept)].join(delimiter) || SYSTEM_PATH;
}

function toolchainsOf(host: Host): Variables {
  const usual = Object.entries(TOOLCHAIN_HOMES)
    .flatMap(([name, folder]) => (folder ? [[name, join(host.paths.userHome, folder)] as const] : []))
    .filter(([, folder]) => existsSync(folder));
  // A home such as `JAVA_HOME` that mise has set is that of today's pin, and would outlast it.
  const mise = managersOf(host).managers?.MISE_DATA_DIR;
  const named = Object.entries(valuesOf(host, [...Object.keys(TOOLCHAIN_HOMES), ...VERSION_CHOICES]));
  return Object.fromEntries([...usual, ...named.filter(([, value]) => !(mise && value.startsWith(`${mise}/`)))]);
}

function managersOf({ env, paths }: Host): Pick<RecordedEnvironment, "managers"> {
  const data = env.XDG_DATA_HOME || join(paths.userHome, ".local/share");
  const config = env.MISE_CONFIG_DIR || join(env.XDG_CONFIG_HOME || join(paths.userHome, ".config"), "mise");
  const [mise, uv] = [env.MISE_DATA_DIR || join(data, "mise"), env.UV_PYTHON_INSTALL_DIR || join(data, "uv/python")];
  const usesMise = env.MISE_SHELL || env.PATH?.split(delimiter).some((entry) => isInside(resolve(entry), mise));
  const managers = {
    ...(usesMise && {
      MISE_DATA_DIR: mise,
      MISE_GLOBAL_CONFIG_FILE: env.MISE_GLOBAL_CONFIG_FILE || join(config, "config.toml"),
    }),
    ...(env.FNM_MULTISHELL_PATH && env.FNM_DIR && { FNM_DIR: env.FNM_DIR }),
    ...(existsSync(uv) && { UV_PYTHON_INSTALL_DIR: uv }),
  };
  return Object.keys(managers).length > 0 ? { managers } : {};
}

/** What this process would record, but for the grants and preferences. */
export const currentEnvironment = (host: Host, rig?: Owner): RecordedEnvironment => ({
  path: trustedPath(host, rig),
  toolchains: toolchainsOf(host),
  network: readNetworkSettings(host),
  engine: valuesOf(host, ENGINE_VARIABLES),
  granted: {},
  ...managersOf(host),
});

/** The rig's record. One that was lost gives the system's folders only, until `rig sync` records it again. */
export function recordedEnvironment(host: Host, rig: Pick<Rig, "id">): RecordedEnvironment {
  const text = readText(fileOf(host, rig));
  if (text) return JSON.parse(text) as RecordedEnvironment;
  return { path: SYSTEM_PATH, toolchains: {}, network: { variables: {}, npmrc: {} }, granted: {} };
}

export const hasEnvironment = (host: Host, rig: Pick<Rig, "id">): boolean => existsSync(fileOf(host, rig));

const save = (host: Host, rig: Owner, environment: RecordedEnvironment): void =>
  writeAtomically(fileOf(host, rig), JSON.stringify(environment), 0o600);

const grantedNames = async (host: Host): Promise<readonly string[]> =>
  existsSync(host.paths.settings) ? (await loadSettings(host)).sandbox.env : [];

/** For `rig add` and `rig sync`. */
export async function recordEnvironment(host: Host, rig: Owner): Promise<void> {
  const granted = valuesOf(host, await grantedNames(host));
  save(host, rig, { ...currentEnvironment(host, rig), granted, preferences: await readPreferences(host) });
}

/** Takes the granted variables that this command has. One that it lacks keeps its value; one no longer granted goes. */
export async function refreshGrants(host: Host, rig: Owner): Promise<void> {
  if (!hasEnvironment(host, rig)) return recordEnvironment(host, rig);
  const names = await grantedNames(host);
  const recorded = recordedEnvironment(host, rig);
  const kept = Object.entries(recorded.granted).filter(([name]) => names.includes(name));
  const granted = { ...Object.fromEntries(kept), ...valuesOf(host, names) };
  if (JSON.stringify(granted) !== JSON.stringify(recorded.granted)) save(host, rig, { ...recorded, granted });
}

export const forgetEnvironment = (host: Host, rig: Pick<Rig, "id">): void => rmSync(fileOf(host, rig), { force: true });
