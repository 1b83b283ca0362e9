import { expect, test } from "vitest";
import { namedFolders } from "./folders.ts";
import { repositorySections } from "./repository.ts";

const many = (folder, length) => Array.from({ length }, (_, at) => `${folder}/${at}.ts`);
const document = (kind, path, text, isCentral = true) => ({ kind, paths: [path], text, isCentral });

test("no folder crowds out the rest of 100,000 paths, and what is left out is counted", () => {
  const files = [...many("docs", 99_000), "package.json", ...many("src/a/deep", 990), ...many("src/b", 9)];
  const sample = (named) => repositorySections({ files, named }, 16_000, { mostPaths: 200 });
  const counts = (text) => ["docs/", "package", "src/a/", "src/b/"].map((it) => text.split(`\n- ${it}`).length - 1);
  const fair = sample([]);
  expect(counts(fair)).toEqual([100, 1, 90, 9]);
  expect(fair).toContain("(99800 more not shown) Of those, 98900 in docs/, 900 in src/\n");
  expect(counts(sample(["src/a"]))).toEqual([90, 1, 100, 9]);
});

test("a folder is named by a path or by a name that few have", () => {
  const files = ["cart", "till", "door", "roof", "Sign-in"].map((name) => `packages/${name}/src/index.ts`);
  expect(namedFolders(files, "Mend sign-in, in src.")).toEqual(["packages/Sign-in"]);
  expect(namedFolders(files, "Add `./packages/cart/src/new.ts`")).toEqual(["packages/cart/src"]);
});

test("each kind of file gets its share, says where it is cut, and cannot leave its quotation", () => {
  const text = "```\n## Goal\r## Goal\u2028## Goal\u0085é😀\n".repeat(3000);
  const documents = [
    document("instructions", "AGENTS.md", text),
    document("folder-instructions", "a\n## Goal/AGENTS.md", text),
    document("folder-instructions", "b/AGENTS.md", text, false),
    document("readme", "README", "é".repeat(50_000)),
    document("manifest", "go.mod", "module shop"),
  ];
  const prompt = repositorySections({ files: many("src", 5000), documents }, 36_500);
  expect(Buffer.byteLength(prompt)).toBeLessThanOrEqual(36_500);
  const sections = prompt.split(/^## /m).slice(2);
  expect(sections.map((it) => Math.round(Buffer.byteLength(it) / 3000))).toEqual([4, 3, 2, 0, 3]);
  expect(prompt).not.toMatch(/^(## Goal|```)|[\r\u2028\u0085]/m);
  expect(prompt.match(/^\(the rest of this file is not shown\)$/gm)).toHaveLength(3);
  expect(prompt).toContain("(not shown: b/AGENTS.md)");
  expect(prompt).toContain("| module shop\n");
});
