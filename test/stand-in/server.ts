import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** Returned or thrown by a route that answers with anything but a plain 200. */
export class Reply {
  status;
  body;
  headers;
  constructor(status, body?, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}

/**
 * Turns `{"GET /items/:id": handler}` into one handler. `:name` matches one segment and is decoded afterwards, so `%2F`
 * stays inside it; `*name` matches the rest. The first match wins.
 */
export function router(routes, missing) {
  const table = Object.entries<(call) => unknown>(routes).map(([key, handler]) => ({
    pattern: new RegExp(`^${key.replace(/:(\w+)/g, "(?<$1>[^/]+)").replace(/\*(\w+)/, "(?<$1>.+)")}$`),
    handler,
  }));
  return (call) => {
    for (const { pattern, handler } of table) {
      const match = pattern.exec(`${call.method} ${call.url.pathname}`);
      if (!match) continue;
      const params = Object.entries(match.groups ?? {}).map(([name, text]) => [name, decodeURIComponent(text)]);
      return handler({ ...call, params: Object.fromEntries(params) });
    }
    return missing;
  };
}

/** One page of `items` by `page` and `per_page`, with its `Link` header. `next` is undefined on the last. */
export function paged(call, items, usualSize) {
  const size = Math.min(Number(call.query.per_page ?? usualSize), 100);
  const page = Number(call.query.page ?? 1);
  const next = page * size < items.length ? page + 1 : undefined;
  const link = (number, rel) => {
    const url = new URL(call.url);
    url.searchParams.set("page", number);
    return `<${url}>; rel="${rel}"`;
  };
  const links = [...(next ? [link(next, "next")] : []), link(1, "first")];
  return { items: items.slice((page - 1) * size, page * size), page, size, next, link: links.join(", ") };
}

/**
 * A loopback server that ends with the test. `handle` gets `{method, url, query, headers, bytes, body}` and gives a
 * `Reply`, or a value to send as JSON. `calls` lists what was asked. `limits` meters API calls by their token.
 */
export async function serve(handle, limits?) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, `http://${request.headers.host}`);
    const { method, headers } = request;
    let reply: Reply;
    try {
      const bytes = await buffer(request);
      const body = bytes.length && headers["content-type"]?.includes("json") ? JSON.parse(String(bytes)) : {};
      const call = { method, url, query: Object.fromEntries(url.searchParams), headers, bytes, body };
      calls.push(call);
      const token = headers["private-token"] ?? headers.authorization?.split(" ").at(-1);
      const isMetered = limits && token && url.pathname.startsWith("/api/");
      const answer = await (isMetered ? limits.answer(call, token, () => handle(call)) : handle(call));
      reply = answer instanceof Reply ? answer : new Reply(200, answer);
    } catch (error) {
      reply = error instanceof Reply ? error : new Reply(500, { message: error.stack });
    }
    const json = reply.body !== undefined && !Buffer.isBuffer(reply.body);
    response.writeHead(reply.status, { ...(json && { "content-type": "application/json" }), ...reply.headers });
    response.end(json ? JSON.stringify(reply.body) : reply.body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as { port: number }).port}`, calls, limits };
}
