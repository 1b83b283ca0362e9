import { readTypedText } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";

export const ENTERPRISE_VARIABLES = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
export const VARIABLES = {
  github: ["GH_TOKEN", "GITHUB_TOKEN"],
  gitlab: ["GITLAB_TOKEN"],
  gitea: ["GITEA_TOKEN"],
  forgejo: ["FORGEJO_TOKEN"],
};
/** Holds the token with which a worker reads hosted canonicals from `serve`. */
export const FETCH_TOKEN = "SLIPWAY_FETCH_TOKEN";
export const USUAL_TOKEN_VARIABLES = [...ENTERPRISE_VARIABLES, ...Object.values(VARIABLES).flat()];

/** The names of the variables that may hold a token. Many commands ask, so the settings are not parsed. */
export function tokenVariables(host: Host): string[] {
  const named = [...(readTypedText(host.paths.settings) ?? "").matchAll(/(?:token|api_key)_env["']?\s*=\s*["'](\w+)/g)];
  return [...new Set([...USUAL_TOKEN_VARIABLES, ...named.map(([, name = ""]) => name)])];
}
