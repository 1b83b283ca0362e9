import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { slugOf } from "./names.ts";

const item = fc.oneof(
  fc.string({ unit: "binary", minLength: 1, maxLength: 200 }),
  fc.string({ unit: fc.constantFrom("a", "B", ".", "-", "/", ".lock", "@{", " "), minLength: 1 }),
);

test("any item gets a short slug that git takes as a branch", () => {
  fc.assert(
    fc.property(item, (text) => {
      expect(slugOf(text)).toMatch(/^[a-z\d][\w.-]{0,47}$/i);
      execFileSync("git", ["check-ref-format", `refs/heads/slipway/${slugOf(text)}`]);
    }),
    { seed: 1, numRuns: 100 },
  );
});
