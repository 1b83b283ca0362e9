import { shared } from "./live/shared.ts";
import { arrive, type Visit } from "./visits.ts";

export type Query = Readonly<Record<string, string | undefined>>;

export interface Route {
  readonly parts: readonly string[];
  readonly query: Query;
  readonly visit: Visit;
}

export const link = (...parts: readonly (string | number)[]): string => `#/${parts.map(encodeURIComponent).join("/")}`;

export const changeLink = (rig: string, project: { slug: string } | null | undefined, id: number): string =>
  project ? link("projects", project.slug, "changes", id) : link("rigs", rig, "changes", id);

/** Empty values are left out. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

function partsOf(path: string): string[] {
  try {
    return path.slice(1).split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    return [path];
  }
}

function read(): Route {
  const [path = "", ...query] = location.hash.split("?");
  return { parts: partsOf(path), query: Object.fromEntries(new URLSearchParams(query.join("?"))), visit: arrive() };
}

const [useRoute, setRoute] = shared(read());

export { useRoute };

export const readRoute = (): void => setRoute(read());

/** A filter is part of the address, so that Back and a reload keep it. Typing one adds nothing to the history. */
export function setQuery(query: Query): void {
  history.replaceState(history.state, "", withQuery(location.hash.split("?")[0] ?? "", query));
  readRoute();
}
