import fc from "fast-check";
import { expect, test } from "vitest";
import { checkItem, commandFor, freeBranch, slugOf } from "./names.ts";

test("items that read alike get different slugs, and a slug is its own slug", () => {
  const alike = fc.string({ unit: fc.constantFrom("e", "E", "é", "e\u0301", " ", "-", "/", "船"), minLength: 1 });
  const items = fc.uniqueArray(
    fc.oneof(
      alike,
      alike.map((end) => "long ".repeat(12) + end),
    ),
    { minLength: 2 },
  );
  const property = fc.property(items, (texts) => {
    const slugs = texts.map(slugOf);
    expect(new Set(slugs).size).toBe(texts.length);
    expect(slugs.map(slugOf)).toEqual(slugs);
  });
  fc.assert(property, { seed: 9, numRuns: 300 });
});

test("a free branch is neither another branch, nor above one, nor below one", () => {
  const branch = fc.constantFrom("slipway", "slipway/a", "slipway/A-2", "slipway/a/x", "slipway-a", "slipway-a-2/x");
  fc.assert(
    fc.property(fc.array(branch), (branches) => {
      const free = `${freeBranch("a", branches)}/`;
      const clashes = branches
        .map((name) => `${name.toLowerCase()}/`)
        .filter((name) => name.startsWith(free) || free.startsWith(name));
      expect(clashes).toEqual([]);
    }),
    { seed: 2 },
  );
});

test("the limit counts characters, not code units", () => {
  expect(() => checkItem("🚢".repeat(200))).not.toThrow();
  for (const bad of ["", "a\0b", "x".repeat(201)]) expect(() => checkItem(bad)).toThrow(/item's name/);
});

test("a hint's command keeps the item as one word of text", () => {
  expect(commandFor("finish", "-a $b", "--force")).toBe("`slipway finish --force -- '-a $b'`");
});
