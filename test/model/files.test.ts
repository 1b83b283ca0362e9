import { expect, test } from "vitest";
import { changesBetween, differences, merge, nameOf, type Tree } from "../../soak/model/files.ts";

const tree = (files: Record<string, string>): Tree =>
  new Map(Object.entries(files).map(([path, text]) => [nameOf(path), { path, text, isLink: false }]));

const BASE = tree({ "lib/f1.txt": "old" });
const merged = (ours: Record<string, string>, theirs: Record<string, string>) =>
  merge(tree(ours), changesBetween(BASE, tree(theirs)));

test("the model merges a rename with an edit, and the same change with itself", () => {
  expect(merged({ "app/f1.2.txt": "old" }, { "lib/f1.txt": "new" })).toEqual({
    tree: tree({ "app/f1.2.txt": "new" }),
    conflicts: [],
  });
  expect(merged({}, {})).toEqual({ tree: tree({}), conflicts: [] });
});

test.each<[string, Record<string, string>, Record<string, string>]>([
  ["two edits", { "lib/f1.txt": "ours" }, { "lib/f1.txt": "theirs" }],
  ["two renames", { "lib/f1.2.txt": "old" }, { "lib/f1.3.txt": "old" }],
  ["a deletion and an edit", {}, { "lib/f1.txt": "theirs" }],
])("no tree is right after %s", (_name, ours, theirs) => {
  for (const found of [ours, theirs]) expect(differences(merged(ours, theirs), tree(found))).toHaveLength(1);
});
