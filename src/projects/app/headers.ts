// Headers travel as Node's flat list of names and values, which keeps repeats and costs least.

/** These describe one connection, and the router has two. */
const HOP = /^(connection|keep-alive|proxy-connection|transfer-encoding|te|trailer|upgrade|expect)$/i;

/** Without `Domain`, a cookie goes back to its own app alone: not to other apps, nor to the dashboard. */
export const hostOnly = (cookie: string): string => cookie.replace(/;\s*domain\s*(=[^;]*)?(?=;|$)/gi, "");

/** Adds them to `kept`. */
export function passedOn(headers: readonly string[], kept: string[] = []): string[] {
  for (let index = 0; index < headers.length; index += 2) {
    const [name, value] = [headers[index] ?? "", headers[index + 1] ?? ""];
    if (!HOP.test(name)) kept.push(name, /^set-cookie$/i.test(name) ? hostOnly(value) : value);
  }
  return kept;
}
