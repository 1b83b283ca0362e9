// Conditional requests. A reply is used again only when the forge has just said that it still stands.
import type { Reply } from "./rate-limits.ts";

const MOST_CHARACTERS = 16 * 1024 * 1024;

/** In memory only, by token and address, the longest unused first. */
const known = new Map<string, Reply>();
let characters = 0;

/** Small replies must not be free. */
const sizeOf = ({ text }: Reply): number => text.length + 2000;

function forget(key: string): void {
  const reply = known.get(key);
  characters -= reply ? sizeOf(reply) : 0;
  known.delete(key);
}

/** Such a page stays the same when the list grows past it. Only its `Link` changes, which an ETag does not cover. */
function mayHideNextPage({ url, headers, text }: Reply): boolean {
  if (!text.startsWith("[") || headers.get("link")?.includes('rel="next"')) return false;
  const { searchParams } = new URL(url);
  try {
    // 20 is the least that any forge gives unasked.
    return JSON.parse(text).length >= Number(searchParams.get("per_page") ?? searchParams.get("limit") ?? 20);
  } catch {
    return true;
  }
}

function keep(key: string, reply: Reply): void {
  known.set(key, reply);
  characters += sizeOf(reply);
  for (const oldest of known.keys()) {
    if (characters <= MOST_CHARACTERS) return;
    forget(oldest);
  }
}

/** A GET with `If-None-Match`, where an earlier reply had an ETag. Other headers, such as the token, set replies apart. */
export async function readIfChanged(
  url: string,
  headers: Headers,
  send: (headers: Headers) => Promise<Reply>,
): Promise<Reply> {
  const key = JSON.stringify([url, ...headers]);
  const before = known.get(key);
  const etag = before?.headers.get("etag");
  const reply = await send(etag ? new Headers([...headers, ["if-none-match", etag]]) : headers);
  forget(key);
  if (before && reply.status === 304) {
    keep(key, before);
    return before;
  }
  if (reply.status === 200 && reply.headers.has("etag") && !mayHideNextPage(reply)) keep(key, reply);
  return reply;
}
