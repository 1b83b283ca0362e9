// How an entry of `inputs`, `key` or `paths` is read: by name as far as that path exists, and from there as a glob.
import picomatch from "picomatch";
import { parentOf } from "../../git/objects/tree-index.ts";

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

/** Whether some entries name a path, or a folder above it. Those with "!" leave paths out. */
export function matcherOf(entries: readonly string[], exists: (path: string) => boolean): (path: string) => boolean {
  function matcher(entry: string): (path: string) => boolean {
    const { base, glob } = readPattern(entry, exists);
    const has = (path: string): boolean =>
      path !== "" &&
      (base === "" || `${path}/`.startsWith(`${base}/`)) &&
      (!glob || glob.matches(path) || has(parentOf(path)));
    return has;
  }
  const isException = (entry: string): boolean => entry.startsWith("!") && !exists(entry);
  const wanted = entries.filter((entry) => !isException(entry)).map(matcher);
  const excepted = entries
    .filter((entry) => isException(entry) && entry !== "!")
    .map((entry) => matcher(entry.slice(1)));
  return (path) => (wanted.length === 0 || wanted.some((has) => has(path))) && !excepted.some((has) => has(path));
}
