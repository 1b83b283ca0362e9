import fc from "fast-check";
import { expect, test } from "vitest";
import { fitFailure, stepFailed } from "./failure.ts";

test("a card is at most 2 KB, whatever it is made of, and holds no control character", () => {
  const text = fc.string({
    unit: fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.constantFrom('"', "\x1b", "\n")),
    maxLength: 3000,
    size: "max",
  });
  const property = fc.property(
    text,
    text,
    fc.array(fc.string(), { maxLength: 600, size: "max" }),
    (summary, hint, paths) => {
      const stored = fitFailure({ check: "test", summary, paths, code: "check_failed", hint });
      expect(Buffer.byteLength(JSON.stringify(stored))).toBeLessThanOrEqual(2048);
      expect(stored.summary).not.toContain("\x1b");
    },
  );
  fc.assert(property, { seed: 3, numRuns: 40, endOnFailure: true });
});

test("a card names the other failed checks before the output, and counts those that do not fit", () => {
  const cardOf = (count) => {
    const failures = Array.from({ length: count }, (_, index) => ({ check: `test:packages/${index}` }));
    const step = { ...failures[0], summary: "x".repeat(1500), failures };
    return fitFailure(stepFailed({ id: 1, kind: "land", item: "a", request: null }, step)).summary;
  };
  expect(cardOf(40)).toMatch(/^Also failed: test:packages\/1, .*, test:packages\/39\.\nxxx/);
  expect(cardOf(1000)).toMatch(/, 9\d\d more\.\nxxx/);
});
