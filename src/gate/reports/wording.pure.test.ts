import fc from "fast-check";
import { expect, test } from "vitest";
import { clip } from "../../host/values/text.ts";
import { masking } from "./mask.ts";
import { fenced } from "./wording.ts";

test("no line of any text leaves its fence or starts a quick action", () => {
  const piece = fc.constantFrom("`", "```", "~~~", "\n", "\r", "\u2028", "/close", " ", "@all", "</pre>");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const [, ...lines] = fenced(pieces.join("")).split(/[\r\n\u2028]/);
      const fence = lines.pop();
      expect(fence).toMatch(/^`{3,}$/);
      for (const line of lines) {
        expect(line).toMatch(/^( {2}|$)/);
        expect(line).not.toContain(fence);
      }
    }),
    { seed: 5 },
  );
});

test("a secret is masked wherever a line is clipped", () => {
  const secret = "QWERTY0123456789";
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 40 }), (bytes) => {
      expect(masking([secret], [])(clip(`key is ${secret} here`, bytes))).not.toContain("QWER");
    }),
    { seed: 5 },
  );
});

test("each line of a secret, a login in an address and a folder are masked", () => {
  const mask = masking(["first-line\r\nsecond-line", "1"], ["/srv/gate", "/srv/gate/state", "/"]);
  expect(mask("1: second-line in /srv/gate/state/x from https://me:pw@example.test/a")).toBe(
    "1: *** in <host>/x from https://example.test/a",
  );
});
