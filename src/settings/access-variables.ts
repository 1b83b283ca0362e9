// The variables, besides tokens, through which git, ssh, gpg and Node reach a canonical or a forge.
import type { Host } from "../host/host.ts";
import { tokenVariables } from "./token-variables.ts";

/** Where keys and passwords are found. Like a token, one of these does no harm where it is not needed. */
const KEYRING_VARIABLES = [
  ...["SSH_AUTH_SOCK", "GNUPGHOME", "KRB5CCNAME", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],
  ...["GH_CONFIG_DIR", "GLAB_CONFIG_DIR", "GCM_CREDENTIAL_STORE", "PASSWORD_STORE_DIR"],
];

const PROXIES = ["HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY"];

/** How a connection is made. A wrong one of these breaks what would work without it. */
const ROUTE_VARIABLES = [
  ...["GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSH_VARIANT", "GIT_PROXY_COMMAND", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"],
  ...["GIT_ASKPASS", "SSH_ASKPASS", "SSH_ASKPASS_REQUIRE", "DISPLAY", "WAYLAND_DISPLAY", "VSCODE_GIT_IPC_HANDLE"],
  ...["VSCODE_GIT_ASKPASS_NODE", "VSCODE_GIT_ASKPASS_MAIN", "VSCODE_GIT_ASKPASS_EXTRA_ARGS"],
  ...["GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_SSL_CERT", "GIT_SSL_KEY", "SSL_CERT_FILE", "SSL_CERT_DIR"],
  ...["NIX_SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA"],
  ...PROXIES.flatMap((name) => [name, name.toLowerCase()]),
];

export const credentialVariables = (host: Host): string[] => [...tokenVariables(host), ...KEYRING_VARIABLES];

export const accessVariables = (host: Host): string[] => [...credentialVariables(host), ...ROUTE_VARIABLES];

/** An agent host may pass an unset variable on as an empty one, which git would take for a command or a file. */
export function withoutEmptyAccess(host: Host): Host {
  const empty = accessVariables(host).filter((name) => host.env[name] === "");
  return { ...host, env: Object.fromEntries(Object.entries(host.env).filter(([name]) => !empty.includes(name))) };
}
