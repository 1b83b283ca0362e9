// Links in a shown folder that lead out of sight, as NixOS's certificates do through /etc/static.
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { logUnlessMissing } from "../../host/files/files.ts";
import { trace } from "./mounts.ts";
import { NAME_FILES, SYSTEM_FOLDERS } from "./system.ts";

/** Deep enough for `/etc/pki/ca-trust/extracted/pem/`, and no search of a whole disk. */
const DEPTH = 3;
const LARGEST_BUNDLE = 4 * 1024 * 1024;

/** Programs, which need more than one file. What they need is found from `PATH`. */
const UNSEARCHED = [...SYSTEM_FOLDERS, "/etc/alternatives"];

const isIn = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => path === folder || path.startsWith(`${folder}/`));

/** The links on a link's way, and its end. Most need no walk. */
function stopsOf(link: string): string[] {
  const target = readlinkSync(link);
  // A neighbour is looked at in its own turn.
  if (!target.includes("/") || !existsSync(link)) return [];
  if (realpathSync.native(link) === target) return [target];
  const traced = trace(link);
  return traced ? [traced.real, ...traced.links.map(([path]) => path)] : [];
}

interface Listing {
  readonly state: string;
  readonly leaving: readonly string[];
  readonly folders: readonly string[];
}

const listings = new Map<string, Listing>();

/** Debian has some 300 links, and next to none leaves. So a folder is read again only when it has changed. */
function listingOf(folder: string, inSight: readonly string[]): Listing | undefined {
  const stats = statSync(folder);
  if (!stats.isDirectory()) return undefined;
  const state = `${stats.ino} ${stats.ctimeMs}`;
  const known = listings.get(folder);
  if (known?.state === state) return known;
  const entries = readdirSync(folder, { withFileTypes: true });
  const leaves = (link: string): boolean => stopsOf(link).some((path) => !isIn([folder], path) && !isIn(inSight, path));
  const links = entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
  const listing = { state, leaving: links.filter(leaves), folders };
  listings.set(folder, listing);
  return listing;
}

const mayAllEnter = (folder: string): boolean =>
  (statSync(folder).mode & 0o001) !== 0 && (folder === "/" || mayAllEnter(dirname(folder)));

/** Keys are often linked beside certificates, so a file must be a certificate, or one that every user may read. */
function isHarmless(file: string): boolean {
  const stats = statSync(file);
  if (!stats.isFile() || stats.size > LARGEST_BUNDLE || NAME_FILES.includes(file)) return false;
  const text = readFileSync(file, "latin1");
  if (text.includes("PRIVATE KEY-----")) return false;
  return text.includes("CERTIFICATE-----") || ((stats.mode & 0o004) !== 0 && mayAllEnter(dirname(file)));
}

function orNone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    logUnlessMissing("a link to show cannot be followed", error);
    return undefined;
  }
}

/**
 * The links below `paths` that must be shown as well, given the `system` paths that are. Showing one adds the links
 * on its way and the file at its end, never a folder.
 */
export function linksOutOf(paths: readonly string[], system: readonly string[]): string[] {
  const below = (folder: string, depth: number): string[] => {
    const { leaving = [], folders = [] } = orNone(() => listingOf(folder, system)) ?? {};
    return [...leaving, ...(depth < DEPTH ? folders.flatMap((inner) => below(inner, depth + 1)) : [])];
  };
  return paths
    .flatMap((path) => trace(path)?.real ?? [])
    .filter((real) => !isIn(UNSEARCHED, real))
    .flatMap((real) => below(real, 0))
    .filter((link) => {
      const real = trace(link)?.real;
      return real !== undefined && (isIn(system, real) || orNone(() => isHarmless(real)));
    });
}
