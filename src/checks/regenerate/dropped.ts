// A file in conflict is rebuilt from the target's version, so a change that lives only in that file, such as an
// upgrade within a range, would be lost. The formats are many, so this compares their lines.

/** A version number or a checksum. */
const PIN = /\d\.\d|[0-9a-f]{32}|sha\d+-/;

export interface Versions {
  readonly base: string;
  readonly work: string;
  readonly rebuilt: string;
}

const linesOf = (text: string): Set<string> => new Set(text.split("\n").map((line) => line.trim().replace(/,$/, "")));

/**
 * A line of the work's that the rebuilt file should have, and lacks. A newer release in its place is no loss, but the
 * old one is. So is any missing line when the work brings nothing else.
 */
export function droppedLine(versions: Versions, bringsNothing: boolean): string | undefined {
  const [base, work, rebuilt] = [linesOf(versions.base), linesOf(versions.work), linesOf(versions.rebuilt)];
  const missing = [...work].filter((line) => !base.has(line) && !rebuilt.has(line));
  const back = [...base].filter((line) => !work.has(line) && rebuilt.has(line));
  const isPin = (line: string): boolean => PIN.test(line);
  if (bringsNothing) return [...missing, ...back].find(Boolean);
  return back.some(isPin) ? missing.find(isPin) : undefined;
}
