import fc from "fast-check";
import { expect, test } from "vitest";
import { patternSample } from "./pattern-sample.ts";

test("a sample matches any pattern of classes, groups, choices and repeats", () => {
  const atom = fc.constantFrom(
    "a",
    "-",
    ".",
    "\\d",
    "\\w",
    "\\s",
    "\\.",
    "[A-F]",
    "[^0-9]",
    "\\p{Lu}",
    "(ab|c)",
    "(?:x\\d+)",
  );
  const repeat = fc.constantFrom("", "?", "*", "+", "+?", "{2}", "{4,}", "{0,2}", "{5,7}");
  const patterns = fc.array(fc.tuple(atom, repeat), { maxLength: 6 }).map((parts) => `^${parts.flat().join("")}$`);
  const matches = fc.property(patterns, fc.integer({ min: 1, max: 4 }), (pattern, wanted) => {
    expect(patternSample(pattern, wanted)).toMatch(new RegExp(pattern, "u"));
  });
  fc.assert(matches, { seed: 6 });
});

test("any text as a pattern gives a sample of bounded length", () => {
  expect(patternSample("((a{9999}){9999}){9999}", 1)).toHaveLength(1000);
  const pieces = fc.array(fc.constantFrom(..."()[]{}\\|*+?,19ap^$"));
  fc.assert(
    fc.property(pieces, (parts) => patternSample(parts.join(""), 3).length <= 1000 * parts.length),
    { seed: 6 },
  );
});
