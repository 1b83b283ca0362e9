// What the prompts of the planner, the tasks and the suggestions have in common.
import { clip, oneLine } from "../../host/values/text.ts";
import { CONVENTIONS } from "../../projects/conventions.ts";

/** A file in which a repository says something about itself. */
export interface Document {
  readonly kind: "instructions" | "folder-instructions" | "readme" | "manifest";
  /** All that have this text. */
  readonly paths: readonly string[];
  /** It is the root's, or on the way to a folder that the work names. */
  readonly isCentral: boolean;
  /** Untrusted. Undefined for a binary file, a link that leaves the tree, or one file too many. */
  readonly text: string | undefined;
}

export interface Repository {
  /** Every tracked path. */
  readonly files: readonly string[];
  /** The folders that the work names. */
  readonly named?: readonly string[];
  readonly documents?: readonly Document[];
}

/** A goal, and the repository that it is for. */
export interface Setting extends Repository {
  readonly goal: string;
  readonly isProject: boolean;
  /** For the planner: sections on a plan that was sent back. */
  readonly feedback?: string;
}

/** In UTF-8 bytes. */
export const PROMPT_BUDGET = 64 * 1024;
/** The longest goal, in characters of four bytes. */
const GOAL_BYTES = 16_000;
const LINE_BYTES = 500;

export const needsBootstrap = ({ files, isProject }: Setting): boolean => isProject && !files.includes("package.json");

export const section = (heading: string, body: string): string => `## ${heading}\n${body}\n\n`;

export const goalSection = ({ goal }: Setting): string => section("Goal", clip(goal, GOAL_BYTES));

export const conventionsSection = ({ isProject }: Setting): string =>
  isProject ? section("App conventions", CONVENTIONS) : "";

/** A name cannot start a line of its own, and so cannot pose as a heading. */
export const bullet = (text: string): string => `- ${clip(oneLine(text), LINE_BYTES)}`;

/** Shallow paths first, so a list that is cut still shows the layout. */
export const outermostFirst = (paths: readonly string[]): string[] =>
  paths
    .map((path) => ({ path, depth: path.split("/").length }))
    .sort((a, b) => a.depth - b.depth)
    .map(({ path }) => path);

/** As many whole items as fit in `bytes`, and a count of the rest. `bytes` must leave 40 for that count. */
export function listWithin(items: readonly string[], bytes: number): string {
  if (items.length === 0) return "(none)";
  const rest = (count: number): string => `(${count} more not shown)`;
  const lines: string[] = [];
  let left = bytes - rest(items.length).length;
  for (const item of items) {
    const line = bullet(item);
    left -= Buffer.byteLength(line) + 1;
    if (left < 0) return [...lines, rest(items.length - lines.length)].join("\n");
    lines.push(line);
  }
  return lines.join("\n");
}

export const listSection = (heading: string, items: readonly string[], bytes: number): string =>
  section(heading, listWithin(items, bytes - Buffer.byteLength(section(heading, ""))));
