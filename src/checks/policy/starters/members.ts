// The members of a workspace, as an `each` that also matches those which are added later.
import { posix } from "node:path";
import { parse } from "smol-toml";
import { logIgnored } from "../../../host/debug.ts";
import { readPackage } from "../package-scripts.ts";
import { matcherOf } from "../patterns.ts";
import type { Survey } from "./recipe.ts";

export interface Members {
  readonly each: readonly string[];
  /** The manifests that it matches now. */
  readonly manifests: readonly string[];
}

const MOST_ENTRIES = 200;
/** Outside the repository, or beyond what a policy can spell. */
const UNFIT = /^!?(\.\.\/|\/|~)|\\|(^|\/)\.git\/|\p{Cc}/u;

const stringsIn = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((each) => typeof each === "string") : [];

const manifestIn = (folder: string, name: string): string =>
  folder.startsWith("!") ? `!${posix.join(folder.slice(1), name)}` : posix.join(folder, name);

/** `undefined` where the workspace is better checked as a whole. */
function membersOf(
  { paths }: Survey,
  name: string,
  folders: readonly string[],
  isMember: (manifest: string) => boolean,
): Members | undefined {
  const entries = [...new Set(folders.map((folder) => manifestIn(folder, name)))];
  if (entries.every((entry) => entry.startsWith("!")) || entries.some((entry) => UNFIT.test(entry))) return undefined;
  const candidates = paths.filter((path) => posix.basename(path) === name);
  const matched = candidates.filter(matcherOf(entries, (path) => candidates.includes(path)));
  const manifests = matched.filter(isMember);
  const each = [...entries, ...matched.filter((path) => !isMember(path)).map((path) => `!${path}`)];
  const fits = each.length <= MOST_ENTRIES && !each.some((entry) => UNFIT.test(entry));
  return manifests.length > 0 && fits ? { each, manifests } : undefined;
}

/** The one list of pnpm-workspace.yaml that is needed, in either of YAML's spellings. */
function pnpmPackages(yaml: string): string[] {
  const text = yaml.replace(/(^|\s)#.*/g, "$1");
  const [, inline, block = ""] = /^["']?packages["']?:(?:\s*\[([^\]]*)\]|((?:\s*\n *- .*)+))/m.exec(text) ?? [];
  const items = inline?.match(/"[^"]*"|'[^']*'|[^,\s]+/g) ?? block.split(/\n *- /);
  return items.map((item) => item.trim().replace(/^(["'])(.*)\1$/, "$2")).filter(Boolean);
}

export function nodeMembers(survey: Survey, isPnpm: boolean): Members | undefined {
  const { workspaces } = readPackage(survey.texts["package.json"] ?? "{}");
  const listed = isPnpm
    ? pnpmPackages(survey.texts["pnpm-workspace.yaml"] ?? "")
    : stringsIn((workspaces as { packages?: unknown } | undefined)?.packages ?? workspaces);
  // The root's scripts have checks of their own.
  const folders = listed.filter((folder) => posix.join(folder, ".").replace(/\/$/, "") !== ".");
  // A package manager's wildcards pass over these folders, and those of `each` do not.
  const isPassedOver = (part: string): boolean =>
    /^(\.|node_modules$)/.test(part) && !folders.some((folder) => folder.split("/").includes(part));
  const isMember = (path: string): boolean => path !== "package.json" && !path.split("/").some(isPassedOver);
  return membersOf(survey, "package.json", folders, isMember);
}

function readCargo(text = ""): { package?: unknown; workspace?: Record<string, unknown> } {
  try {
    return parse(text);
  } catch (error) {
    // The toolchain step will say what is wrong with it.
    logIgnored("Cargo.toml is not TOML", error);
    return {};
  }
}

export function cargoMembers(survey: Survey): Members | undefined {
  const { workspace, package: root } = readCargo(survey.texts["Cargo.toml"]);
  // There, the root's manifest would stand for the default members and not for its own package.
  if (!workspace || (root && workspace["default-members"])) return undefined;
  const listed = [...(root ? ["."] : []), ...stringsIn(workspace.members)];
  const isMember = (path: string): boolean =>
    listed.some((folder) => manifestIn(folder, "Cargo.toml") === path) ||
    !stringsIn(workspace.exclude).some((folder) => path.startsWith(posix.join(folder, "/")));
  const named = membersOf(survey, "Cargo.toml", listed, isMember)?.manifests ?? [];
  // Cargo also counts each dependency that a member names by its path.
  const reached = new Set(["Cargo.toml", ...named]);
  for (const from of reached)
    for (const [, folder = ""] of (survey.texts[from] ?? "").matchAll(/^[^#\n]*\bpath\s*=\s*["']([^"']+)/gm)) {
      const manifest = posix.join(posix.dirname(from), folder, "Cargo.toml");
      const isPatch = from === "Cargo.toml" && /^\[(patch|replace)\b/m.test(survey.texts[from] ?? "");
      if (reached.has(manifest) || survey.texts[manifest] === undefined || !isMember(manifest)) continue;
      if (isPatch) return undefined;
      reached.add(manifest);
    }
  const implied = [...reached].filter((path) => path !== "Cargo.toml" && !named.includes(path)).map(posix.dirname);
  const members = membersOf(survey, "Cargo.toml", [...listed, ...implied], isMember);
  return members?.manifests.join() === "Cargo.toml" ? undefined : members;
}

/** go.work has no globs, so this is every module but those that it leaves out today. */
export function goMembers(survey: Survey): Members | undefined {
  const work = (survey.texts["go.work"] ?? "").replace(/\/\/.*/g, "");
  const used = [...work.matchAll(/^\s*use\s*(?:\(([^)]*)\)|\s(.*))/gm)]
    .flatMap(([, block, line]) => (block ?? line ?? "").split("\n"))
    .map((folder) => folder.trim().replace(/^["`]|["`]$/g, ""))
    .filter(Boolean)
    .map((folder) => manifestIn(folder, "go.mod"));
  const fixtures = used.some((path) => /(^|\/)testdata\//.test(path)) ? [] : ["!**/testdata/**"];
  return membersOf(survey, "go.mod", ["**", ...fixtures], (path) => used.includes(path));
}
