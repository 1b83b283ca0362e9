import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeJson } from "./merge-json.ts";

const plain = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const merge = (base: object, ours: object, theirs: object) => mergeJson([plain(base), plain(ours), plain(theirs)]);
const deps = (...names: string[]) => ({ name: "shop", dependencies: Object.fromEntries(names.map((n) => [n, "1"])) });

const LAYOUTS = {
  "two spaces": plain,
  "tabs and no final newline": (value: unknown) => JSON.stringify(value, null, "\t"),
  "CRLF and a byte-order mark": (value: unknown) =>
    `\ufeff${JSON.stringify(value, null, 4)}\n`.replaceAll("\n", "\r\n"),
};

test.each(Object.entries(LAYOUTS))("%s stay, also when only one side chose them", (_, write) => {
  const [base, ours, theirs, both] = [deps("a"), deps("a", "c"), deps("@x/y", "a", "b"), deps("@x/y", "a", "b", "c")];
  const expected = { text: write(both), isClean: true };
  expect(mergeJson([write(base), write(ours), write(theirs)])).toEqual(expected);
  expect(mergeJson([write({ name: "shop" }), write(ours), write(theirs)])).toEqual(expected);
  expect(mergeJson([write(deps()), write(ours), write(theirs)])).toEqual(expected);
  expect(mergeJson([plain(base), write(ours), plain(theirs)])).toEqual(expected);
  expect(mergeJson([plain(base), plain(ours), write(theirs)])).toEqual(expected);
});

test("what was written by hand stays as written", () => {
  expect(mergeJson(['{"a":1}', '{"a":1,"c":3}', '{"a":1,"b":2}'])?.text).toBe('{"a":1,"b":2,"c":3}');
  const file = (scripts: string) =>
    `{\n  "//": "one",\n  "//": "two",\n\n  "files": ["a",  "b"], "n": 1.0,\n  "__proto__": "\\u00e9",\n  "scripts": { ${scripts} }\n}\n`;
  const sides = ['"z": "1"', '"z": "1", "b": "2"', '"z": "1", "a": "3"'].map(file) as [string, string, string];
  expect(mergeJson(sides)?.text).toBe(file('"z": "1", "b": "2", "a": "3"'));
});

test("keys keep their order, which in `exports` is their meaning", () => {
  const exports = (...names: string[]) => ({ exports: Object.fromEntries(names.map((name) => [name, `./${name}`])) });
  expect(
    merge(exports("import", "default"), exports("types", "import", "default"), exports("import", "require", "default")),
  ).toMatchObject({ text: plain(exports("types", "import", "require", "default")) });
  expect(merge(deps("z", "a"), deps("z", "a", "m"), deps("a", "b", "z"))?.text).toBe(plain(deps("a", "b", "m", "z")));
  expect(merge(deps("a"), deps("a", "a_b"), deps("a", "a-b"))?.text).toBe(plain(deps("a", "a_b", "a-b")));
  expect(merge(exports("a", "b", "c"), exports("b", "a", "c"), exports("a", "c", "b"))?.isClean).toBe(false);
});

test.each([
  ["two values", { a: "1" }, { a: "2" }, { a: "3" }],
  ["two values of a key that only begins like a comment", { "//#a": "1" }, { "//#a": "2" }, { "//#a": "3" }],
  ["two new values", {}, { a: "2" }, { a: "3" }],
  ["an edit and a deletion", { a: "1" }, { a: "2" }, {}],
  ["an edit inside what is deleted", { a: { b: 1 } }, {}, { a: { b: 1, c: 2 } }],
  ["two lists", { a: [1] }, { a: [1, 2] }, { a: [1, 3] }],
  ["a table and a text", { a: {} }, { a: { b: 1 } }, { a: "b" }],
])("%s are a conflict", (_, base, ours, theirs) => {
  for (const merged of [merge(base, ours, theirs), merge(base, theirs, ours)])
    expect(merged).toEqual({ isClean: false, text: expect.stringMatching(/^<{7} ours$[\s\S]*^={7}$/m) });
});

test.each(["", "[]", '{"a":1,}', '{"a":1 // b\n}', '{"a":1,"a":2}', `{"a":${"[".repeat(9999)}${"]".repeat(9999)}}`])(
  "bad input %# is not merged",
  (bad) => expect(mergeJson(["{}", bad, '{"b":1}'])).toBeUndefined(),
);

test("each key gets the value of the side that changed it", () => {
  const table = fc.dictionary(fc.constantFrom(..."abcde"), fc.constantFrom("1", "2"));
  const sorted = (entries: [string, string][]) => ({ dependencies: Object.fromEntries(entries.sort()) });
  const property = fc.property(table, table, table, (base, ours, theirs) => {
    const merged = merge(sorted(Object.entries(base)), sorted(Object.entries(ours)), sorted(Object.entries(theirs)));
    const isClean = [..."abcde"].every((key) => new Set([base[key], ours[key], theirs[key]]).size < 3);
    const values = [..."abcde"].map((key): [string, string] => [key, (ours[key] === base[key] ? theirs : ours)[key]]);
    expect(merged).toMatchObject(isClean ? { isClean, text: plain(sorted(values)) } : { isClean });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
