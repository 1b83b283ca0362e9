// The entries of `network = [...]`, and which hosts they allow. docs/policy.md says the same in words.
import { isLoopback } from "../../host/proxy.ts";

/** `host` is in its one spelling: see `spellHost`. */
export interface Destination {
  readonly host: string;
  readonly port: number;
}

const NAME = /^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$/;
const ADDRESS = /^(\[.*\]|[\d.]+)$/;
const ENTRY = /^(\*\.)?(\[[^\]]*\]|[^:]*)(?::(.*))?$/s;

/** Lower case, Punycode, no final dot, an address in its usual form. `undefined` for what is no host. */
export function spellHost(text: string): string | undefined {
  if (/[\s\p{Cc}/\\@?#%]/u.test(text) || !URL.canParse(`http://${text}`)) return undefined;
  const host = new URL(`http://${text}`).hostname.replace(/\.$/, "");
  return host.length <= 253 && (NAME.test(host) || ADDRESS.test(host)) ? host : undefined;
}

function partsOf(entry: string) {
  const [, wildcard = "", name = "", port] = ENTRY.exec(entry) ?? [];
  return { wildcard, name, port };
}

/** Why the text is no entry, to follow it in a sentence. */
export function entryProblem(entry: string): string | undefined {
  const { wildcard, name, port } = partsOf(entry);
  const host = spellHost(name);
  if (entry === "") return "is empty";
  if (entry.includes("://")) return "is a URL: give the host alone, without a scheme or a path";
  if (/^[\d.:a-f[\]]+\/\d+$/i.test(entry) && /^\d+\.|:/.test(entry)) return "is a range: list each address";
  if (/[/\\?#]/.test(entry)) return "has a path: give the host alone, since all of it is allowed or none";
  if (entry.includes("@")) return "has a user name: give the host alone";
  if (/[\s,]/.test(entry)) return "has a space or a comma: give each host in quotes of its own";
  if (entry === "*") return "would allow every host: write `network = true` for that";
  if (name.includes("*") || name.startsWith(".")) return 'is no wildcard: write one as "*.example.com"';
  if (port?.includes(":") && spellHost(`[${entry}]`)) return 'needs brackets, as in "[::1]"';
  if (port !== undefined && !(/^[1-9]\d*$/.test(port) && Number(port) <= 65_535)) return "needs a port from 1 to 65535";
  // The URL parser would read "10.1" as 10.0.0.1, and "010.0.0.1" as 8.0.0.1.
  if (!host || (/^[\d.]+$/.test(host) && host !== name.replace(/\.$/, ""))) return "is no host name or IP address";
  return wildcard && ADDRESS.test(host) ? "puts a wildcard before an address: list each address" : undefined;
}

/** A valid entry in its one spelling, which the functions below expect. */
export function spellEntry(entry: string): string {
  const { wildcard, name, port } = partsOf(entry);
  return `${wildcard}${spellHost(name) ?? name}${port ? `:${port}` : ""}`;
}

export const allows = (entries: readonly string[], destination: Destination): boolean =>
  entries.map(partsOf).some(({ wildcard, name, port }) => {
    const isHost = wildcard ? destination.host.endsWith(`.${name}`) : destination.host === name;
    return isHost && (port === undefined || Number(port) === destination.port);
  });

/** A step's `NO_PROXY`. Its loopback is its own, unless the list has the host's. */
export const directHosts = (entries: readonly string[]): string =>
  entries.map(partsOf).some(({ wildcard, name }) => !wildcard && isLoopback(name)) ? "" : "localhost,127.0.0.1,::1";
