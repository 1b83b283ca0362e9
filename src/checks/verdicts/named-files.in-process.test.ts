import { mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { Git } from "../../git/git.ts";
import { readLinkedTree } from "./linked-tree.ts";
import { namedFiles } from "./named-files.ts";

/** Each item is a file, or `link -> target`. */
async function named(items: string[], entries: string[], except: string[] = []) {
  const world = createWorld();
  const folder = join(world.root, "tree");
  world.git(world.root, "init", "-q", folder);
  for (const [path = "", target] of items.map((item) => item.split(" -> "))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    if (target) symlinkSync(target, join(folder, path));
    else world.write(folder, { [path]: "" });
  }
  const commit = world.commit(folder, { other: "" });
  const tree = await readLinkedTree(new Git(world.env, { gitDir: join(folder, ".git") }), commit, []);
  const { files, ...rest } = namedFiles(tree, entries, except);
  return { paths: files.map((line) => line.replace(/ \d+ \w+$/, "")).join(" "), ...rest };
}

test.each([
  ["a chain", ["app/c -> ../one", "one -> two", "two"], "app", "app/c one two"],
  ["a folder with a link in it", ["app/c -> ../s", "s/a", "s/b -> ../far", "far"], "app", "app/c far s/a s/b"],
  ["a link above the entry", ["app -> p/app", "p/app/lock", "p/app/x"], "app/lock", "app p/app/lock"],
  ["a glob through a link", ["app/c -> ../s", "s/a.ts", "s/a.md"], "app/**/*.ts", "app/c s/a.ts"],
  ["a wildcard that is a link", ["p/a -> ../s", "s/lock", "s/x"], "p/*/lock", "p/a s/lock"],
  ["`..` behind a link", ["l -> d/../x", "d -> a/b", "a/b/f", "a/x", "x"], "l", "a/x d l"],
  ["a dangling link", ["app/c -> ../later"], "app", "app/c"],
  ["a loop", ["a -> b", "b -> a"], "a", "a b"],
  ["a link to its own folder", ["app/self -> .", "app/f"], "app", "app/f app/self"],
  ["a link to the root", ["app/root -> .."], "app", "app/root other"],
  ["round brackets", ["app/(shop)/a", "app/shop/a"], "app/(shop)", "app/(shop)/a"],
  ["a glob below square ones", ["[id]/a.ts", "[id]/a.md", "i/a.ts"], "[id]/*.ts", "[id]/a.ts"],
  ["brackets behind a wildcard", ["p/a/(shop)/f"], "p/*/(shop)", "p/a/(shop)/f"],
  ["braces that exist", ["{a,b}/f", "a/f"], "{a,b}", "{a,b}/f"],
  ["braces that do not", ["a/f", "b/f", "c/f"], "{a,b}", "a/f b/f"],
  ["signs", ["c++/+(x)/f", "c++/x/f"], "c++/+(x)", "c++/+(x)/f"],
  ["escaped brackets", ["(a)/f"], "\\(a\\)", "(a)/f"],
])("an entry with %s", async (_, items, entry, paths) => {
  expect(await named(items, [entry])).toEqual({ paths, unmatched: [], leavesTree: false });
});

test("what is left out is taken by its name too, and is not followed", async () => {
  const items = ["app/(old)/a", "app/old/a", "app/l -> ../other", "app/d/a.md"];
  expect((await named(items, ["app"], ["app/(old)", "app/l", "**/d"])).paths).toBe("app/old/a");
});

test("an entry that names nothing and a link out of the tree are told", async () => {
  const entries = ["app", "ap", "app/*.ts", "l/x"];
  const found = await named(["app/c -> ../../out", "l -> gone"], entries);
  expect(found).toMatchObject({ unmatched: entries.slice(1), leavesTree: true });
  expect((await named(["lock -> /etc/lock"], ["lock"])).leavesTree).toBe(true);
});
