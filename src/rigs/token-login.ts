import type { Overrides } from "../git/git.ts";
import { tokenFallback } from "../git/remote/credentials.ts";
import { ignore } from "../host/debug.ts";
import type { Host } from "../host/host.ts";
import { tokenVariable } from "../settings/known-forges.ts";
import { forgeAddressOf } from "./forge-address.ts";

/** The git settings that let an http(s) canonical be reached with its forge's token. None without such a token. */
export async function tokenLogin(host: Host, url: string): Promise<Overrides> {
  // Broken settings are reported by whatever needs them, and must not stop every command.
  const address = /^https?:/i.test(url)
    ? await forgeAddressOf(host, url).catch(ignore("the address has no known forge"))
    : undefined;
  const variable = address && tokenVariable(host, address.forge);
  if (!variable) return {};
  return tokenFallback(address.forge.url, address.forge.kind === "github" ? "x-access-token" : "oauth2", variable);
}
