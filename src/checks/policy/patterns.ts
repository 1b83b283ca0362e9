// How an entry of `inputs`, `key` or `paths` is read: by name as far as that path exists, and from there as a glob.
import picomatch from "picomatch";

export interface Pattern {
  /** The part that is taken by its name. "" is the root. */
  readonly base: string;
  /** Absent for a plain path. Both take a path from the root, at or below `base`. */
  readonly glob?: { matches(path: string): boolean; mayHold(folder: string): boolean };
}

const SPECIAL = /[*?()[\]{}|\\]/;
const OPTIONS = { dot: true, nonegate: true, flags: "s" };
const levels = (path: string): number => (path === "" ? 0 : path.split("/").length);

export function readPattern(entry: string, exists: (path: string) => boolean): Pattern {
  const parts = entry.split("/");
  const at = parts.findIndex((part, index) => SPECIAL.test(part) && !exists(parts.slice(0, index + 1).join("/")));
  if (at < 0) return { base: entry };
  const [base, rest] = [parts.slice(0, at).join("/"), parts.slice(at).join("/")];
  // Behind a wildcard, as in `apps/*/(shop)`, a name with brackets may be meant either way.
  const isMatch = picomatch([rest, rest.replace(/(?<!\\)[()[\]{}+@!|]/g, "\\$&")], OPTIONS);
  const depth = /\*\*|\(.*\/.*\)/.test(rest) ? Number.POSITIVE_INFINITY : levels(entry);
  const matches = (path: string): boolean =>
    path === base ? base !== "" && rest === "**" : isMatch(base ? path.slice(base.length + 1) : path);
  return { base, glob: { matches, mayHold: (folder) => levels(folder) < depth } };
}
