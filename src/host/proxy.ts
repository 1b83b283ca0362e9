// The user's proxy, for Slipway's own calls. Node's `fetch` ignores it.
import { BlockList, isIP } from "node:net";
import { refusal } from "./errors.ts";
import type { Environment } from "./host.ts";

export const PROXY_VARIABLES = ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]);

export const isLoopback = (host: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(host);

/** `range` is an address, with or without a length such as `/8`. No name is looked up. */
function isInRange(host: string, range: string): boolean {
  const [address = "", first = ""] = [host, range.split("/")[0]].map((text) => text?.replace(/^\[|\]$/g, ""));
  const [family, most] = isIP(address) === 6 ? (["ipv6", 128] as const) : (["ipv4", 32] as const);
  const bits = Number(/\/(\d+)$/.exec(range)?.[1] ?? most);
  if (!isIP(address) || isIP(first) !== isIP(address) || bits > most) return false;
  const list = new BlockList();
  list.addSubnet(first, bits, family);
  return list.check(address, family);
}

/** As for curl and git, a name in `NO_PROXY` covers those below it. A proxy's loopback is not this machine's. */
export const goesDirect = (noProxy: string, host: string, port: number): boolean =>
  isLoopback(host) ||
  noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .map((exemption) => exemption.replace(/^\*?\.|\.$/g, ""))
    .some(
      (name) =>
        name === "*" ||
        isInRange(host, name) ||
        [host, `${host}:${port}`].some((form) => `.${form}`.endsWith(`.${name}`)),
    );

export const withScheme = (proxy: string): string => (proxy.includes("://") ? proxy : `http://${proxy}`);

/** It may hold a password, so no message quotes it. */
export function proxyFor(env: Environment, address: string): URL | undefined {
  const { protocol, hostname, port } = new URL(address);
  const variable = (name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
  const [name, usualPort] = protocol === "https:" ? ["HTTPS_PROXY", 443] : ["HTTP_PROXY", 80];
  if (!variable(name) || goesDirect(variable("NO_PROXY"), hostname, Number(port) || usualPort)) return undefined;
  // As for curl, a `%` that encodes nothing stands for itself.
  const proxy = withScheme(variable(name)).replace(/%(?![\da-f]{2})/gi, "%25");
  if (/^https?:/i.test(proxy) && URL.canParse(proxy)) return new URL(proxy);
  throw refusal(
    "bad_settings",
    `${name} does not hold the address of an HTTP proxy.`,
    `Write it like http://user:password@proxy.example.test:3128, with any special character percent-encoded, or add ${hostname} to NO_PROXY.`,
  );
}

/** `fetch`, through the proxy that the variables name for this address. */
export async function proxiedFetch(env: Environment, address: string, init: RequestInit): Promise<Response> {
  const proxy = proxyFor(env, address);
  return proxy ? (await import("./through-proxy.ts")).fetchThrough(proxy, address, init) : fetch(address, init);
}
