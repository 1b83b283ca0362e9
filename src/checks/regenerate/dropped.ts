// A file in conflict is rebuilt from the target's version, so a change that lives only in that file, such as an
// upgrade within a range, would be lost. The formats are many, so this compares their lines.

/** A version number or a checksum. */
const PIN = /\d\.\d|[0-9a-f]{32}|sha\d+-/;

const VERSION = /\d+(?:\.\d+)+/;

export interface Versions {
  readonly base: string;
  readonly work: string;
  readonly rebuilt: string;
}

const linesIn = (text: string): string[] => text.split("\n").map((line) => line.trim().replace(/,$/, ""));
const linesOf = (text: string): Set<string> => new Set(linesIn(text));

/**
 * The lines with a version, by what stands before it: on that line, and also with the line above, where many formats
 * name the package. Words that lead to several versions tell nothing, and give `undefined`.
 */
function versionLines(text: string): Map<string, string | undefined> {
  const found = new Map<string, string | undefined>();
  let above = "";
  for (const line of linesIn(text).map((whole) => whole.slice(0, 500))) {
    const [words = "", rest] = line.split(VERSION, 2);
    for (const key of rest === undefined ? [] : [words, `${above}\n${words}`])
      found.set(key, found.has(key) ? undefined : line);
    above = words;
  }
  return found;
}

const isOlder = (one: string, other: string): boolean =>
  `${VERSION.exec(one)}`.localeCompare(`${VERSION.exec(other)}`, "en", { numeric: true }) < 0;

/** An upgrade of the work's that ends at an older release, as when the target has upgraded that package less far. */
function shortenedUpgrade(versions: Versions): string | undefined {
  const [base, rebuilt] = [versionLines(versions.base), versionLines(versions.rebuilt)];
  for (const [key, line] of versionLines(versions.work)) {
    const [was, now] = [base.get(key), rebuilt.get(key)];
    if (line && was && now && isOlder(was, line) && isOlder(now, line)) return line;
  }
  return undefined;
}

/**
 * A line of the work's that the rebuilt file should have, and lacks. A newer release in its place is no loss, but an
 * older one is. So is any missing line when the file `isTargets`: still the target's, with nothing of the work in it.
 */
export function droppedLine(versions: Versions, isTargets: boolean): string | undefined {
  const [base, work, rebuilt] = [linesOf(versions.base), linesOf(versions.work), linesOf(versions.rebuilt)];
  const missing = [...work].filter((line) => !base.has(line) && !rebuilt.has(line));
  const back = [...base].filter((line) => !work.has(line) && rebuilt.has(line));
  const isPin = (line: string): boolean => PIN.test(line);
  if (isTargets) return [...missing, ...back].find(Boolean);
  return back.some(isPin) ? missing.find(isPin) : shortenedUpgrade(versions);
}
