// What a starter is made from.
import type { CacheRule } from "../types.ts";

/** A repository's paths, and the text of its manifests. */
export interface Survey {
  readonly paths: readonly string[];
  readonly texts: Readonly<Record<string, string | undefined>>;
}

export interface RecipeCheck {
  readonly name: string;
  readonly run: string;
  /** The manifests of a workspace's members, so that a folder without one is no member. */
  readonly each?: readonly string[] | undefined;
  readonly needsBuild?: boolean;
}

export interface Recipe {
  readonly kind: string;
  /** What must be on `PATH`. */
  readonly program: string;
  readonly install?: string;
  /** Whether the cached folders are all that `install` leaves, and the cache's key all that it reads. */
  readonly skippable?: boolean;
  readonly checks: readonly RecipeCheck[];
  readonly cache?: CacheRule;
  /** The cache of what `install` fetches into the home. */
  readonly downloads?: CacheRule;
  /** Each starts from the target's lock file and the merged manifests, and upgrades no other package. */
  readonly relock?: readonly { readonly paths: readonly string[]; readonly run: string }[];
  readonly failsUnderTracer?: boolean;
  /** What one step leaves holds the place's path, and a later step needs it to be the same. */
  readonly recordsPath?: boolean;
}

export const present = ({ paths }: Survey, ...names: string[]): string[] =>
  names.filter((name) => paths.includes(name));
export const has = (survey: Survey, ...names: string[]): boolean => present(survey, ...names).length > 0;

/** The files below the root that have one of some names, as few globs. */
export const nested = ({ paths }: Survey, ...names: string[]): string[] =>
  names.filter((name) => paths.some((path) => path.endsWith(`/${name}`))).map((name) => `**/${name}`);

/** A downloaded or built copy stands in for a tracked archive of the same name, and would hide that this has changed. */
export const isArchive = (path: string): boolean => /\.(tgz|tar(\.(gz|bz2|xz))?|whl|zip)$/.test(path);

export const downloadsIn = (key: readonly string[], ...paths: string[]): CacheRule => ({
  key,
  paths,
  workspaces: false,
});

export const relockWith = (run: string, paths: readonly string[]): Recipe["relock"] =>
  paths.length > 0 ? [{ paths, run }] : [];

export const IN_MEMBER = 'cd "$(dirname "$SLIPWAY_EACH")"';
