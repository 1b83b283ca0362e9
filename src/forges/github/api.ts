import { Octokit } from "@octokit/core";
import { SlipwayError } from "../../host/errors.ts";
import type { Connection } from "../connection.ts";
import { forgeError } from "../errors.ts";
import { repeatable } from "../once.ts";

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
type Fields = Record<string, unknown>;

type Reply<T> =
  | { readonly ok: true; readonly data: T; readonly next: string | undefined; readonly scopes?: string[] }
  | { readonly ok: false; readonly status: number; readonly words: string };

interface Failure {
  readonly message: string;
  readonly cause?: unknown;
  readonly response?: {
    status: number;
    headers: Record<string, string | undefined>;
    data: { message?: string; errors?: (string | { message?: string })[] };
  };
}

const apiRoot = (url: string): string => (url === "https://github.com" ? "https://api.github.com" : `${url}/api/v3`);

/** Enterprise Server 3.19 knows only the older version, which github.com drops in March 2028. The calls suit both. */
const apiVersion = (url: string): string => (url === "https://github.com" ? "2026-03-10" : "2022-11-28");

export const readAccount = async (api: Api): Promise<string> =>
  (await api.call<{ login: string }>("read the token's account", "GET", "/user")).login;

export type Api = ReturnType<typeof createApi>;

/** A path that does not start with `/` is below the repository. `what` completes "could not …". */
export function createApi({ site, token, fetch }: Connection) {
  const root = apiRoot(site.url);
  const octokit = new Octokit({
    auth: token,
    baseUrl: root,
    userAgent: "slipway",
    request: { fetch, log: { warn() {} } },
  });
  const urlOf = (path: string) =>
    path.startsWith("/") ? root + path : `${root}/repos/${site.slug}${path && `/${path}`}`;

  async function ask<T>(method: Method, url: string, fields: Fields): Promise<Reply<T>> {
    try {
      const version = { "x-github-api-version": apiVersion(site.url) };
      const { data, headers, status } = await octokit.request({ ...fields, method, url, headers: version });
      // Octokit gives text for a reply such as a proxy's sign-in page.
      if (typeof data !== "object" && status !== 204) return { ok: false, status: 502, words: "The reply is not JSON" };
      const next = /<([^>]+)>; rel="next"/.exec(headers.link ?? "")?.[1];
      return { ok: true, data, next, scopes: headers["x-oauth-scopes"]?.split(/, */) };
    } catch (error) {
      const { cause, message, response } = error as Failure;
      if (!response) throw cause instanceof SlipwayError ? cause : error;
      const details = response.data?.errors?.map((item) => (typeof item === "string" ? item : item.message)) ?? [];
      const needs = /not accessible/i.test(message) && response.headers["x-accepted-github-permissions"];
      const words = [response.data?.message ?? message, ...details, needs && `it needs the permission ${needs}`]
        .filter(Boolean)
        .join(": ");
      // A secondary rate limit may come as a 403 that only its words tell from a missing right.
      return { ok: false, status: response.status === 403 && /rate limit/i.test(words) ? 429 : response.status, words };
    }
  }

  const attempt = <T>(method: Method, path: string, fields: Fields = {}) => ask<T>(method, urlOf(path), fields);

  function dataOf<T>(reply: Reply<T>, what: string): T {
    if (!reply.ok) throw forgeError(site, reply.status, reply.words, what);
    return reply.data;
  }

  const call = async <T>(what: string, method: Method, path: string, fields?: Fields) =>
    dataOf(await attempt<T>(method, path, fields), what);

  /** A write that does no harm if it happens twice. */
  const repeat = <T>(what: string, method: Method, path: string, fields: Fields) =>
    repeatable(() => call<T>(what, method, path, fields));

  /** Every page. `within` names the list in a reply that wraps it. */
  async function attemptList<T>(path: string, query: Fields = {}, within?: string): Promise<Reply<T[]>> {
    const items: T[] = [];
    let page = await attempt<T[] | Record<string, T[]>>("GET", path, { ...query, per_page: 100 });
    while (page.ok) {
      items.push(...(Array.isArray(page.data) ? page.data : (page.data[within ?? ""] ?? [])));
      if (!page.next) return { ok: true, data: items, next: undefined };
      page = await ask("GET", page.next, {});
    }
    return page;
  }

  const list = async <T>(what: string, path: string, query?: Fields, within?: string) =>
    dataOf(await attemptList<T>(path, query, within), what);

  /** For the little that REST cannot do. It reports failures inside a 200. */
  async function graphql<T>(what: string, query: string, variables: Fields): Promise<T> {
    type Answer = { data: T; errors?: { type?: string; message: string }[] };
    const url = `${root.replace(/\/v3$/, "")}/graphql`;
    const post = async () => dataOf(await ask<Answer>("POST", url, { query, variables }), what);
    const { data, errors } = await repeatable(post);
    const [error] = errors ?? [];
    if (!error) return data;
    const status = { FORBIDDEN: 403, INSUFFICIENT_SCOPES: 403, NOT_FOUND: 404, RATE_LIMITED: 429 }[error.type ?? ""];
    throw forgeError(site, status ?? 422, error.message, what);
  }

  /** A query of `repository(owner: $owner, name: $name)`. */
  async function query<T>(what: string, text: string, variables: Fields): Promise<T> {
    const [owner, name] = site.slug.split("/");
    return (await graphql<{ repository: T }>(what, text, { owner, name, ...variables })).repository;
  }

  const isFineGrained = token?.startsWith("github_pat_") ?? false;
  return { site, isFineGrained, attempt, attemptList, dataOf, call, repeat, list, graphql, query };
}
