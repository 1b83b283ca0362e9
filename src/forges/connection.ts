import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, fault, rootCause, SlipwayError } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { proxiedFetch, proxyFor } from "../host/proxy.ts";
import { formatDuration, MINUTE, SECOND } from "../host/values/duration.ts";
import { type Budget, budgetOf, describePause, type Limit } from "./budget.ts";
import { ForgePaused, forgeWords, LostReply, unreachable } from "./errors.ts";
import { readIfChanged } from "./known-replies.ts";
import { isGraphql, isRefusedForRate, noteLimits, type Reply } from "./rate-limits.ts";
import { ATTEMPTS, pauseAfter } from "./retries.ts";
import type { Site } from "./site.ts";

export interface Connection {
  readonly site: Site;
  /** The adapter puts it in a header. */
  readonly token: string | undefined;
  readonly budget?: Budget;
  /**
   * Keeps to the forge's own API, and retries rate limits, and reads that fail. A write with a 5xx reply or none
   * throws `LostReply` at once: wrap it in `once` or `repeatable`. In a long pause, any call throws `ForgePaused`.
   */
  readonly fetch: typeof fetch;
}

/** `poll` will ask again anyway. `landing` is the read before a push: nothing in it is conditional, or grows old in a pause. */
export type Purpose = "command" | "poll" | "landing";

interface Caller extends Omit<Connection, "fetch"> {
  readonly host: Host | undefined;
  readonly purpose: Purpose;
}

interface Call {
  readonly url: string;
  readonly method: string;
  readonly headers: Headers;
  readonly body: ArrayBuffer | undefined;
}

const TIMEOUT_MS = 30 * SECOND;
const MOST_REDIRECTS = 5;
/** A shorter pause is waited for in silence. */
const BRIEF_MS = 2 * SECOND;
/** A pause of this length is reported, not waited for. */
const PATIENCE_MS: Readonly<Record<Purpose, number>> = { command: MINUTE, poll: BRIEF_MS, landing: BRIEF_MS };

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
async function send(caller: Caller, call: Call, redirects = 0): Promise<Reply> {
  const { site, token, host } = caller;
  const { url, ...init } = call;
  keepToForge(site, url);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await proxiedFetch(host?.env ?? {}, url, { ...init, redirect: "manual", signal });
  const { ok, status, headers } = response;
  const text = await response.text();
  const location = headers.get("location");
  if (!location || status < 300 || status >= 400)
    return { url, status, headers, text: ok || !token ? text : text.replaceAll(token, "[token]") };
  if (redirects === MOST_REDIRECTS) throw unreachable(site, "redirects without end");
  const next = { ...call, url: new URL(location, url).href };
  return send(caller, status === 303 ? { ...next, method: "GET", body: undefined } : next, redirects + 1);
}

function describeSilence({ host }: Caller, url: string, error: unknown): string {
  const proxy = host && proxyFor(host.env, url);
  const way = proxy ? ` through the proxy at ${proxy.host}` : "";
  if (error instanceof Error && error.name === "TimeoutError")
    return `gave no answer in ${formatDuration(TIMEOUT_MS)}${way}`;
  const cause = rootCause(error);
  // The library's own codes say less than its words, such as which status a proxy gave.
  const code = String(errorCode(cause) ?? "UND_");
  const reason = !code.startsWith("UND_")
    ? code
    : cause instanceof Error && cause !== error
      ? cause.message
      : "no reply";
  return `did not answer${way} (${forgeWords(reason)})`;
}

/** The end of the last pause that this process has said it waits for, since calls wait side by side. */
let announced = 0;

async function obey({ host, purpose }: Caller, pause: Limit, ms = pause.until - Date.now()): Promise<void> {
  if (ms >= PATIENCE_MS[purpose]) throw new ForgePaused(pause);
  if (ms >= BRIEF_MS && Math.abs(pause.until - announced) > BRIEF_MS) {
    announced = pause.until;
    host?.warn(describePause(pause));
  }
  // A timer may ring a little early.
  await sleep(Math.max(0, ms) + 5);
}

async function sendPatiently(caller: Caller, call: Call): Promise<Reply> {
  const { site, budget, purpose } = caller;
  const isRead = call.method === "GET" || call.method === "HEAD";
  const standing = (): Limit | undefined => budget?.inForce("all", isGraphql(call.url) ? "graphql" : "all");
  for (let attempt = 1; ; attempt++) {
    for (let pause = standing(); pause; pause = standing()) await obey(caller, pause);
    let asked: Limit | undefined;
    async function sendNoting(headers: Headers): Promise<Reply> {
      const reply = await send(caller, { ...call, headers });
      asked = noteLimits(budget, site.url, reply);
      return reply;
    }
    const isConditional = call.method === "GET" && purpose !== "landing";
    const sending = isConditional ? readIfChanged(call.url, call.headers, sendNoting) : sendNoting(call.headers);
    const reply = await sending.catch((error: unknown) => {
      if (error instanceof SlipwayError) throw error;
      return describeSilence(caller, call.url, error);
    });
    const isSilent = typeof reply === "string";
    const isLimited = !isSilent && isRefusedForRate(reply);
    if (!isSilent && !isLimited && reply.status < 500) return reply;
    const problem = isSilent ? reply : isLimited ? "is limiting this account's calls" : `answered ${reply.status}`;
    if (asked) await obey(caller, asked, asked.lengthMs);
    if (!isRead && !isLimited) throw new LostReply(site, problem);
    if (attempt === ATTEMPTS) throw unreachable(site, `${problem}, in ${ATTEMPTS} tries`);
    if (!asked?.lengthMs) await pauseAfter(attempt);
  }
}

/** The host brings the proxy, and the budget that its processes share. */
export function connect(site: Site, token: string | undefined, host?: Host, purpose: Purpose = "command"): Connection {
  const shared = { site, token, budget: host && budgetOf(host, site.url, token) };
  return {
    ...shared,
    async fetch(input, init) {
      const request = new Request(input, init);
      const body = request.body ? await request.arrayBuffer() : undefined;
      const call = { url: request.url, method: request.method, headers: request.headers, body };
      const { url, status, headers, text } = await sendPatiently({ ...shared, host, purpose }, call);
      const response = new Response(text === "" ? null : Buffer.from(text), { status, headers });
      return Object.defineProperty(response, "url", { value: url });
    },
  };
}
