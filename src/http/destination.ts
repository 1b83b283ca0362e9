// Who a request is for, from its Host and Origin alone.
import { refusal, type SlipwayError } from "../host/errors.ts";
import { clip } from "../host/values/text.ts";

export type Destination =
  | { readonly kind: "app"; readonly slug: string }
  | { readonly kind: "server" }
  | { readonly kind: "refused"; readonly error: SlipwayError };

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];
const AUTHORITY = /^([a-z0-9.-]+?|\[[0-9a-f:.]+\])\.?(:\d{1,5})?$/;

/** An address as a URL spells it. A socket that takes both families reports IPv4 in a mapped form. */
export function urlName(address: string): string {
  const plain = address.toLowerCase().replace(/^::ffff:(?=\d+\.)/, "");
  return plain.includes(":") ? `[${plain}]` : plain;
}

/** `addresses` are the server's own, beside loopback. The Host's port may be any, so that a tunnel works. */
export function destinationOf(headers: { host?: string; origin?: string }, addresses: readonly string[]): Destination {
  const { host = "", origin } = headers;
  const [, name = "", port = ""] = AUTHORITY.exec(host.toLowerCase()) ?? [];
  const slug = /^([a-z0-9-]{1,63})\.localhost$/.exec(name)?.[1];
  if (slug !== undefined) return { kind: "app", slug };
  const names = [...LOOPBACK_NAMES, ...addresses.map(urlName)];
  if (!names.includes(name)) {
    const message = `This server does not answer for the host "${clip(host, 100)}".`;
    const hint = "Use the address that `slipway serve` printed, or <slug>.localhost for an app.";
    return { kind: "refused", error: refusal("forbidden_host", message, hint) };
  }
  if (origin === undefined || names.some((own) => origin === `http://${own}${port}`)) return { kind: "server" };
  const message = `A page at "${clip(origin, 100)}" may not call this server.`;
  return { kind: "refused", error: refusal("forbidden_origin", message, "Use the dashboard, or send no Origin.") };
}
