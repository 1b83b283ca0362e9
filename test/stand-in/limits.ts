// Rate limits and conditional requests, as GitHub and GitLab document them.
import { createHash } from "node:crypto";
import { Reply } from "./server.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];

/** A route's answer with its ETag, or a 304 if the caller has it. A 304 is not promised to repeat `Link`. */
function conditional(call, answer) {
  const reply = answer instanceof Reply ? answer : new Reply(200, answer);
  if (call.method !== "GET" || reply.status !== 200) return reply;
  const etag = `W/"${createHash("md5")
    .update(JSON.stringify(reply.body ?? ""))
    .digest("hex")}"`;
  if (call.headers["if-none-match"] === etag) return new Reply(304, undefined, { etag });
  return new Reply(200, reply.body, { ...reply.headers, etag });
}

/**
 * `most` holds the limits, and `spend` uses calls up as another program would. `log` has each call, and whether it was
 * counted or refused. `shift` moves the forge's clock.
 */
function meter(most, lengths, rules) {
  const windows = new Map();
  let offset = 0;
  const now = () => Date.now() + offset;
  /** A window opens with its first call, and ends on a whole second. */
  function windowOf(token, name) {
    const key = `${token} ${name}`;
    if (!(windows.get(key)?.ends > now()))
      windows.set(key, { used: 0, ends: Math.ceil((now() + limits.lengths[name]) / 1000) * 1000 });
    const window = windows.get(key);
    return Object.assign(window, { most: most[name], seconds: Math.ceil((window.ends - now()) / 1000) });
  }
  const limits = {
    most,
    lengths,
    log: [],
    shift(ms) {
      offset += ms;
    },
    spend(token, name, count) {
      windowOf(token, name).used += count;
    },
    /** Gives what `route` answers, unless `token` is over a limit. */
    async answer(call, token, route) {
      const { refusal, charge, headers } = rules(call, (name) => windowOf(token, name));
      const thrown = (error) => (error instanceof Reply ? error : Promise.reject(error));
      const reply = refusal ?? conditional(call, await (async () => route())().catch(thrown));
      const isCounted = !refusal && charge(reply);
      limits.log.push({ call, token, status: reply.status, isCounted, isRefused: Boolean(refusal) });
      return new Reply(reply.status, reply.body, {
        date: new Date(now()).toUTCString(),
        ...headers(),
        ...reply.headers,
      });
    },
  };
  return limits;
}

/**
 * REST and GraphQL each have 5,000 an hour, and a 304 is free. The secondary limit counts it too, with 5 points for a
 * write. GitHub allows 900 a minute, which a test with fast polls would pass: set `most.points` to have it.
 */
export const gitHubLimits = () =>
  meter({ core: 5000, graphql: 5000, points: Infinity }, { core: HOUR, graphql: HOUR, points: MINUTE }, (call, of) => {
    const resource = call.url.pathname === "/api/graphql" ? "graphql" : "core";
    const [hour, minute] = [of(resource), of("points")];
    const isWrite = resource === "graphql" ? /^\s*mutation/.test(call.body.query) : call.method !== "GET";
    minute.used += isWrite ? 5 : 1;
    function refusal() {
      const message = "API rate limit exceeded for user ID 1.";
      if (minute.used > minute.most) return new Reply(403, { message: "You have exceeded a secondary rate limit." });
      if (hour.used < hour.most) return undefined;
      return resource === "core"
        ? new Reply(403, { message })
        : new Reply(200, { errors: [{ type: "RATE_LIMITED", message }] });
    }
    return {
      refusal: refusal(),
      charge: ({ status }) => status !== 304 && ++hour.used > 0,
      headers: () => ({
        "x-ratelimit-limit": hour.most,
        "x-ratelimit-used": hour.used,
        "x-ratelimit-remaining": Math.max(0, hour.most - hour.used),
        "x-ratelimit-reset": hour.ends / 1000,
        "x-ratelimit-resource": resource,
      }),
    };
  });

/** Every call counts, a 304 and GraphQL too. The limit is a self-managed server's, once it is turned on. */
export const gitLabLimits = () =>
  meter({ api: 7200 }, { api: HOUR }, (_call, of) => {
    const window = of("api");
    const retry = { "retry-after": window.seconds, "content-type": "text/plain" };
    return {
      refusal: ++window.used > window.most ? new Reply(429, Buffer.from("Retry later\n"), retry) : undefined,
      charge: () => true,
      headers: () => ({
        "ratelimit-name": "throttle_authenticated_api",
        // By the minute, whatever the period.
        "ratelimit-limit": Math.ceil(window.most / 60),
        "ratelimit-observed": window.used,
        "ratelimit-remaining": Math.max(0, window.most - window.used),
        "ratelimit-reset": window.ends / 1000,
      }),
    };
  });
