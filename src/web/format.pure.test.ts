import fc from "fast-check";
import { expect, test } from "vitest";
import { duration, suggestSlug } from "./format.ts";

test("a suggested slug is lower-case kebab of at most 63 characters, or empty", () => {
  expect(suggestSlug("  Zoë's Café & Bar! ")).toBe("zoes-cafe-bar");
  const names = fc.oneof(fc.string({ maxLength: 120, size: "max" }), fc.string({ unit: "grapheme" }));
  const property = fc.property(names, (name) => {
    expect(suggestSlug(name)).toMatch(/^(?=.{0,63}$)([a-z0-9]+(-[a-z0-9]+)*)?$/);
  });
  fc.assert(property, { seed: 6 });
});

test("a duration rounds into the next unit", () => {
  expect([-5, 1240, 9990, 59_900, 3_720_000].map(duration)).toEqual(["0.0s", "1.2s", "10s", "1m 0s", "1h 2m"]);
});
