// What the target must hold, from what each author did. It has no merge bases and no landing styles.
import { type Change, changesBetween, isSame, type Merged, merge, overwrite, type Tree } from "./files.ts";

/** An item's work at one moment. Its own work is the difference from `base` to `tree`. */
export interface Version {
  readonly item: string;
  /** Later versions of an item have higher numbers. */
  readonly number: number;
  readonly head: string;
  readonly tree: Tree;
  readonly base: Tree;
  /** How many landings there had been when it took its base. */
  readonly landingsSeen: number;
  /** The version of the parent item that it is stacked on. */
  readonly under: Version | undefined;
  /** The files in which the work under it conflicted with the target, and which this author decided. */
  readonly decided: readonly string[];
}

/** The own work of one item. */
export interface Part {
  readonly version: Version;
  readonly changes: readonly Change[];
  /** The files that an author above it decided. */
  readonly overruled?: readonly string[];
}

export interface Landing {
  readonly parts: readonly Part[];
  /** What it did to the target. */
  readonly effect: readonly Change[];
  /** The commits that it added, as git names a range. A force push clears it. */
  range: string | undefined;
  isReverted: boolean;
}

export interface Model {
  main: Tree;
  readonly landings: Landing[];
}

/** Lowest first. */
export const stackOf = (version: Version | undefined): Version[] =>
  version ? [...stackOf(version.under), version] : [];

const partsOf = (item: string, landings: readonly (Landing | undefined)[]): Part[] =>
  landings.flatMap((landing) => landing?.parts ?? []).filter(({ version }) => version.item === item);

export const landedParts = ({ landings }: Model, item: string): Part[] => partsOf(item, landings);

/** The items whose work was in a landing of one of these. */
export const carriedBy = ({ landings }: Model, items: readonly string[]): string[] =>
  landings
    .map(({ parts }) => parts.map(({ version }) => version.item))
    .filter((together) => items.includes(together.at(-1) ?? ""))
    .flat();

/** Itself, or as a later version. */
const hasLanded = ({ landings }: Model, { item, number }: Version, without?: Landing): boolean =>
  partsOf(
    item,
    landings.filter((landing) => landing !== without),
  ).some(({ version }) => version.number >= number);

/** What of a version's own work has not landed: the difference from what did. */
export function ownWork(model: Model, version: Version, without?: Landing): Change[] {
  if (hasLanded(model, version, without)) return [];
  const counted = model.landings.map((landing) => (landing === without ? undefined : landing));
  const landedSince = partsOf(version.item, counted.slice(version.landingsSeen)).flatMap(({ changes }) => changes);
  return changesBetween(overwrite(version.base, landedSince), version.tree);
}

/** The unlanded work of a version and of all under it, lowest first. */
export function unlanded(model: Model, top: Version | undefined, without?: Landing): Part[] {
  const whole = stackOf(top);
  // What lay under a version that has landed went with it, or was left behind by a later one.
  const stack = whole.slice(
    Math.max(
      0,
      whole.findLastIndex((version) => hasLanded(model, version, without)),
    ),
  );
  return stack.map((version, index) => {
    const overruled = stack.slice(index + 1).flatMap(({ decided }) => decided);
    return { version, changes: ownWork(model, version, without), overruled };
  });
}

/** The parts as one change for each file, so that a file which one adds and the next deletes is no change. */
export function onMain({ main }: Model, parts: readonly Part[]): Merged {
  const joined: Change[] = [];
  const standing = parts.flatMap(({ changes, overruled }) => changes.filter(({ name }) => !overruled?.includes(name)));
  for (const change of standing) {
    const index = joined.findLastIndex(({ name }) => name === change.name);
    const below = joined[index];
    if (below && isSame(below.to, change.from)) joined[index] = { ...change, from: below.from };
    else joined.push(change);
  }
  return merge(
    main,
    joined.filter(({ from, to }) => !isSame(from, to)),
  );
}

/** Without the files that only the items above this one changed. */
function effectUpTo({ parts, effect }: Landing, item: string): Change[] {
  const end = parts.findIndex(({ version }) => version.item === item) + 1;
  const isIn = (some: readonly Part[], name: string): boolean =>
    some.some(({ changes }) => changes.some((change) => change.name === name));
  return effect.filter(({ name }) => isIn(parts.slice(0, end), name) || !isIn(parts.slice(end), name));
}

/** The item's last landing, if main has lost all its part of it and the author has not taken in the target since. */
export function lostLanding({ landings, main }: Model, { item, landingsSeen }: Version): Landing | undefined {
  const last = landings
    .slice(landingsSeen)
    .findLast((landing) => partsOf(item, [landing]).some(({ changes }) => changes.length > 0));
  const effect = last ? effectUpTo(last, item) : [];
  return effect.length > 0 && effect.every(({ name, from }) => isSame(main.get(name), from)) ? last : undefined;
}

/** What "landed" may bring. Reverted work must come back; work that later changes happened to undo may. */
export function readings(model: Model, version: Version): [Part[], ...Part[][]] {
  const lost = lostLanding(model, version);
  const whole = unlanded(model, version, lost);
  return !lost || lost.isReverted ? [whole] : [unlanded(model, version), whole];
}

export function changesMain(model: Model, parts: readonly Part[]): boolean {
  const { tree, conflicts } = onMain(model, parts);
  return conflicts.length > 0 || changesBetween(model.main, tree).length > 0;
}
