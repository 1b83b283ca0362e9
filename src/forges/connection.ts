import { errorCode, fault, SlipwayError } from "../host/errors.ts";
import { formatDuration, SECOND } from "../host/values/duration.ts";
import { forgeWords, LostReply, unreachable } from "./errors.ts";
import { ATTEMPTS, askedPause, isRateLimit, LONGEST_PAUSE_MS, pauseAfter } from "./retries.ts";
import type { Site } from "./site.ts";

export interface Connection {
  readonly site: Site;
  /** The adapter puts it in a header. */
  readonly token: string | undefined;
  /**
   * Keeps to the forge's own API, and retries rate limits, and reads that fail. A write with a 5xx reply or none
   * throws `LostReply` at once: wrap it in `once` or `repeatable`.
   */
  readonly fetch: typeof fetch;
}

interface Call {
  readonly url: string;
  readonly method: string;
  readonly headers: Headers;
  readonly body: ArrayBuffer | undefined;
}

const TIMEOUT_MS = 30 * SECOND;
const MOST_REDIRECTS = 5;

/** What every address of a forge's API starts with. */
const apiRoot = ({ url }: Site): string => (url === "https://github.com" ? "https://api.github.com/" : `${url}/`);

function keepToForge(site: Site, url: string): void {
  if (url.startsWith(apiRoot(site))) return;
  throw fault(
    "forge_unreachable",
    `The forge at ${site.url} pointed to ${forgeWords(new URL(url).origin)}, outside its own address. Slipway did not follow.`,
    "If the forge has moved, correct its `url` under [[forge]] in the settings.",
  );
}

/** Reads the whole body, so that a reply which breaks off counts as none. An error's body may echo the token. */
async function readWhole(response: Response, token: string | undefined): Promise<Response> {
  const { ok, status, statusText, headers, url } = response;
  const text = await response.text();
  const body = ok || !token ? text : text.replaceAll(token, "[token]");
  const whole = new Response(body === "" ? null : Buffer.from(body), { status, statusText, headers });
  return Object.defineProperty(whole, "url", { value: url });
}

async function send(site: Site, token: string | undefined, call: Call, redirects = 0): Promise<Response> {
  const { url, ...init } = call;
  keepToForge(site, url);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await readWhole(await fetch(url, { ...init, redirect: "manual", signal }), token);
  const location = response.headers.get("location");
  if (!location || response.status < 300 || response.status >= 400) return response;
  if (redirects === MOST_REDIRECTS) throw unreachable(site, "redirects without end");
  const next = { ...call, url: new URL(location, url).href };
  return send(site, token, response.status === 303 ? { ...next, method: "GET", body: undefined } : next, redirects + 1);
}

function describeSilence(error: unknown): string {
  if (error instanceof Error && error.name === "TimeoutError") return `gave no answer in ${formatDuration(TIMEOUT_MS)}`;
  const cause = error instanceof Error ? error.cause : undefined;
  const reason = errorCode(cause) ?? (cause instanceof Error ? cause.message : "no reply");
  return `did not answer (${forgeWords(reason)})`;
}

async function sendPatiently(site: Site, token: string | undefined, call: Call): Promise<Response> {
  const isRead = call.method === "GET" || call.method === "HEAD";
  for (let attempt = 1; ; attempt++) {
    const reply = await send(site, token, call).catch((error: unknown) => {
      if (error instanceof SlipwayError) throw error;
      return describeSilence(error);
    });
    const isSilent = typeof reply === "string";
    const isLimited = !isSilent && isRateLimit(reply);
    if (!isSilent && !isLimited && reply.status < 500) return reply;
    const problem = isSilent ? reply : isLimited ? "is limiting this account's calls" : `answered ${reply.status}`;
    const askedMs = isSilent ? undefined : askedPause(reply);
    if (askedMs !== undefined && askedMs > LONGEST_PAUSE_MS) {
      throw unreachable(site, `${problem}, and asks for a pause of ${formatDuration(askedMs)}`);
    }
    if (!isRead && !isLimited) throw new LostReply(site, problem, askedMs);
    if (attempt === ATTEMPTS) throw unreachable(site, `${problem}, in ${ATTEMPTS} tries`);
    await pauseAfter(attempt, askedMs);
  }
}

export function connect(site: Site, token: string | undefined): Connection {
  return {
    site,
    token,
    async fetch(input, init) {
      const request = new Request(input, init);
      const { url, method, headers } = request;
      const body = request.body ? await request.arrayBuffer() : undefined;
      return sendPatiently(site, token, { url, method, headers, body });
    },
  };
}
