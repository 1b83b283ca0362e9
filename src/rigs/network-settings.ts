// What a step needs to install packages as the user does: proxies, certificate authorities and registries.
import { accessSync, constants } from "node:fs";
import { isAbsolute, join } from "node:path";
import { logUnlessMissing, readText } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { expandHome } from "../host/paths.ts";
import { withoutCredentials } from "../host/values/text.ts";

export type Variables = Readonly<Record<string, string>>;

export interface NetworkSettings {
  readonly variables: Variables;
  /** Keys of the user's `.npmrc`. As variables they would override a repository's own `.npmrc`. */
  readonly npmrc: Variables;
}

/** npm's settings for all users, which may hold tokens too. */
export const GLOBAL_NPMRC = ["/etc/npmrc", "/usr/etc/npmrc", "/usr/local/etc/npmrc"];

const PROXY = /^((npm_config_|yarn_|pip_|cargo_)?((https?|ftp|all|no)[-_]?)?proxy|node_use_env_proxy)$/i;
const AUTHORITY =
  /^(ssl_cert_(file|dir)|nix_ssl_cert_file|node_extra_ca_certs|(requests|curl|aws)_ca_bundle|git_ssl_ca(info|path)|pip_cert|cargo_http_cainfo|deno_cert|(npm_config_)?cafile|yarn_(https_)?ca_file_path|bundle_ssl_ca_cert)$/i;
const REGISTRY =
  /^((npm_config_|yarn_|bun_config_|corepack_npm_|@[^:]+:)?registry|yarn_npm_registry_server|corepack_integrity_keys|(pip|uv)_((extra_)?index_url|trusted_host|find_links)|uv_(default_index|index|native_tls)|go(proxy|sumdb|private|noproxy|nosumdb)|cargo_registries_\w+_(index|protocol)|rustup_(dist_server|update_root))$/i;

/** Keeps the settings that are known to hold no token. Only a proxy keeps its password, since nothing works without it. */
function select(entries: [string, string | undefined][]): Variables {
  const selected = entries.flatMap(([name, value]) => {
    if (!value) return [];
    if (PROXY.test(name) || AUTHORITY.test(name)) return [[name, value]];
    return REGISTRY.test(name) ? [[name, withoutCredentials(value)]] : [];
  });
  return Object.fromEntries(selected);
}

function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch (error) {
    logUnlessMissing("a file that a network setting names cannot be read", error);
    return false;
  }
}

/** The `key = value` lines of some files, later ones last. */
const entriesOf = (files: string[]): [string, string][] =>
  files
    .filter(isReadable)
    .flatMap((file) => [...(readText(file) ?? "").matchAll(/^[ \t]*([@\w][^=\s]*)[ \t]*=[ \t]*(.*?)[ \t\r]*$/gm)])
    .map(([, key = "", value = ""]) => [key, value.replace(/^(["'])(.*)\1$/, "$2")]);

export function readNetworkSettings({ env, paths }: Host): NetworkSettings {
  const inHome = (path: string): string => join(paths.userHome, path);
  const expand = (value: string): string => expandHome(paths, value).replace(/^\$\{HOME\}/, () => paths.userHome);
  const npmrc = entriesOf([...GLOBAL_NPMRC, inHome(".npmrc")]);
  const pip = entriesOf(["/etc/pip.conf", inHome(".pip/pip.conf"), inHome(".config/pip/pip.conf")]);
  return {
    variables: select([
      ...pip.map(([key, value]): [string, string] => [`PIP_${key.toUpperCase().replaceAll("-", "_")}`, expand(value)]),
      ...Object.entries(env),
    ]),
    npmrc: select(npmrc.map(([key, value]) => [key, expand(value)])),
  };
}

export const withoutProxies = (settings: Variables): Variables =>
  Object.fromEntries(Object.entries(settings).filter(([name]) => !PROXY.test(name)));

/** Cargo finds what it has downloaded by its registry's address. */
export const neededOffline = (settings: Variables): Variables =>
  Object.fromEntries(
    Object.entries(settings).filter(([name]) => /^cargo_registries_/i.test(name) && REGISTRY.test(name)),
  );

export const npmrcText = (npmrc: Variables): string =>
  Object.entries(npmrc)
    .map(([key, value]) => `${key}=${value}\n`)
    .join("");

/** The certificates, and the registries on this disk, that the settings name. */
export const localPaths = ({ variables, npmrc }: NetworkSettings): string[] =>
  Object.entries({ ...variables, ...npmrc })
    .flatMap(([name, value]) => (AUTHORITY.test(name) ? value.split(":") : value.split(/[\s,]+/)))
    .map((word) => word.replace(/^file:\/\//, ""))
    .filter(isAbsolute);
