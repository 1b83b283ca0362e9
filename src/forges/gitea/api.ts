import createClient, { type Client } from "openapi-fetch";
import type { Connection } from "../connection.ts";
import { forgeError, unreachable } from "../errors.ts";
import { ATTEMPTS, pauseAfter } from "../retries.ts";
import type { Page, Paths } from "./paths.ts";

export interface Reply<Data> {
  readonly data?: Data;
  readonly error?: unknown;
  readonly response: Response;
}

export interface Api {
  readonly client: Client<Paths>;
  /** The options of a call that has these path parameters beside the repository's. */
  at<Path extends object>(path: Path): { params: { path: Path & { owner: string; repo: string } } };
  /** The data of a call that must succeed. `what` completes "could not …". */
  take<Data>(what: string, call: Promise<Reply<Data>> | Reply<Data>): Promise<Data>;
  /** Every page, up to an empty one: a server caps `limit` silently, and some lists count only the page at hand. */
  all<Item>(what: string, call: (page: Page) => Promise<Reply<Item[]>>): Promise<Item[]>;
  /** Reads again while the answer is `null` or holds one, as for a request that Gitea has failed to describe. */
  whole<Data>(read: () => Promise<Data>): Promise<Data>;
}

export function wordsOf({ error }: Reply<unknown>): string {
  const words = (error as { message?: unknown } | undefined)?.message ?? error;
  return typeof words === "string" ? words : "";
}

export function createApi({ site, token, fetch }: Connection): Api {
  const [owner = "", repo = ""] = site.slug.split("/");
  const headers = token ? { authorization: `token ${token}` } : {};
  const client = createClient<Paths>({ baseUrl: `${site.url}/api/v1`, headers, fetch });

  const take: Api["take"] = async (what, call) => {
    const reply = await Promise.resolve(call).catch((error: unknown) => {
      throw error instanceof SyntaxError ? unreachable(site, "does not answer as Gitea does") : error;
    });
    if (!reply.response.ok) throw forgeError(site, reply.response.status, wordsOf(reply), what);
    return reply.data as NonNullable<typeof reply.data>;
  };

  async function all<Item>(what: string, call: (page: Page) => Promise<Reply<Item[]>>): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1, previous = ""; ; page++) {
      const found = (await take(what, call({ page, limit: 50 }))) ?? [];
      const text = JSON.stringify(found);
      // A version that does not page this list gives all of it each time.
      if (found.length === 0 || text === previous) return items;
      items.push(...found);
      previous = text;
    }
  }

  async function whole<Data>(read: () => Promise<Data>): Promise<Data> {
    for (let attempt = 1; ; attempt++) {
      const found = await read();
      if (![found].flat().some((item) => item === null)) return found;
      if (attempt === ATTEMPTS) throw unreachable(site, `could not describe a request, in ${ATTEMPTS} tries`);
      await pauseAfter(attempt);
    }
  }

  return { client, at: (path) => ({ params: { path: { owner, repo, ...path } } }), take, all, whole };
}

/** Without the repeats that a list gets when it grows between two pages. */
export const newestFirst = <Item extends { number: number }>(items: readonly Item[]): Item[] =>
  [...new Map(items.map((item) => [item.number, item])).values()].sort((one, other) => other.number - one.number);
