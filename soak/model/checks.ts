// The policy. To add a check, add an entry to CHECKS: authors spoil and mend it, and fresh clones run it.
import { type File, lastLine, nameOf, type Tree } from "./files.ts";

export const STYLES = ["merge", "squash", "rebase"] as const;
export type Style = (typeof STYLES)[number];

export const FOLDERS = ["lib", "app", "shared", "deps", "pages/(shop)"] as const;

/** A line in any file of a folder, a line in one file or its deletion, a new file's name, or a file at one path. */
export type Flaw =
  | { readonly folder: string; readonly line: string }
  | { readonly file: File; readonly line?: string }
  | { readonly folder: string; readonly ending: string }
  | { readonly path: string };

export interface Check {
  readonly name: string;
  readonly run: string;
  readonly inputs?: readonly string[];
  readonly needs?: readonly string[];
  readonly each?: string | undefined;
  readonly trace?: boolean;
  /** Ways to fail it, now or after someone else's change. */
  flaws(tree: Tree): Flaw[];
  /** The files whose removal makes it pass. */
  culprits(tree: Tree): File[];
  /** No other content would do. */
  readonly isMendedByDeleting?: boolean;
}

/** An episode's steps, and what they need in the first tree. */
export interface Suite {
  readonly toolchain: string;
  /** Each after those that it needs. */
  readonly checks: readonly Check[];
  /** An author who slips flaws in tries one from each of these sets. */
  readonly victims: readonly (readonly Check[])[];
  readonly folders: readonly string[];
  readonly links: readonly File[];
}

export const filesIn = (tree: Tree, folder: string): File[] =>
  [...tree.values()].filter(({ path }) => path.startsWith(`${folder}/f`));

export const saying = (word: string) => (file: File) => lastLine(file).startsWith(word);

const followed = (tree: Tree, file: File): File | undefined =>
  file.isLink ? [...tree.values()].find(({ path }) => `../${path}` === file.text) : file;

/** It only ever adds, as pip does, so a cache of another key would hide a dependency that was dropped. */
export const TOOLCHAIN = "mkdir -p built && ls deps | cut -d. -f1 | (cd built && xargs touch)";

/** Those with `inputs` come last, where a policy with a cache can reuse them. */
export const CHECKS: readonly Check[] = [
  {
    name: "fixer",
    run: "grep -rl ^untidy lib | xargs -r sed -i s/^untidy/tidy/",
    flaws: () => [{ folder: "lib", line: "untidy" }],
    culprits: (tree) => filesIn(tree, "lib").filter(saying("untidy")),
  },
  {
    name: "test",
    run: "! grep -rE '^(broken|untidy)' lib",
    flaws: () => [{ folder: "lib", line: "broken" }],
    culprits: (tree) => filesIn(tree, "lib").filter((file) => saying("broken")(file) || saying("untidy")(file)),
  },
  {
    name: "imports",
    run: "grep -rh ^uses lib | while read -r _ name _; do test -e built/$name || exit 1; done",
    flaws: (tree) =>
      filesIn(tree, "deps").map((file) => {
        const line = `uses ${nameOf(file.path)} `;
        return filesIn(tree, "lib").some(saying(line)) ? { file } : { folder: "lib", line: line.trim() };
      }),
    culprits: (tree) =>
      filesIn(tree, "lib")
        .filter(saying("uses"))
        .filter((file) => !tree.get(lastLine(file).split(" ")[1] ?? "")?.path.startsWith("deps/")),
  },
  {
    name: "app",
    // grep's status is 2 for a link that leads nowhere.
    run: "grep -R ^broken app; test $? = 1",
    inputs: ["app"],
    flaws: (tree) => [
      { folder: "shared", line: "broken" },
      ...filesIn(tree, "app")
        .flatMap((file) => followed(tree, file) ?? [])
        .map((file) => ({ file, line: "broken" })),
    ],
    culprits: (tree) =>
      filesIn(tree, "app").filter((file) => {
        const read = followed(tree, file);
        return !read || saying("broken")(read);
      }),
  },
  {
    name: "shop",
    run: "! grep -r ^broken 'pages/(shop)'",
    inputs: [".gitignore", "pages/(shop)"],
    flaws: () => [{ folder: "pages/(shop)", line: "broken" }],
    culprits: (tree) => filesIn(tree, "pages/(shop)").filter(saying("broken")),
  },
];

export const IN_A_ROW: Suite = { toolchain: TOOLCHAIN, checks: CHECKS, victims: [CHECKS], folders: FOLDERS, links: [] };

const table = (header: string, keys: Record<string, unknown>): string =>
  [
    header,
    ...Object.entries(keys).flatMap(([key, value]) => (value === undefined ? [] : `${key} = ${JSON.stringify(value)}`)),
    "",
  ].join("\n");

export const policyOf = ({ toolchain, checks }: Suite, style: Style, hasCache: boolean): string =>
  [
    table("[toolchain]", { run: toolchain, skip_on_cache_hit: hasCache || undefined }),
    ...checks.map(({ name, run, inputs, needs, each, trace }) =>
      table("[[check]]", { name, run, inputs, needs, each, trace }),
    ),
    ...(hasCache ? [table("[[checkout.cache]]", { key: ["deps"], paths: ["built"], partial: false })] : []),
    table("[landing]", { style }),
  ].join("\n");
