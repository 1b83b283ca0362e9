import fc from "fast-check";
import { expect, test } from "vitest";
import { tellingLines } from "./telling-lines.ts";

const chatter = (word) => Array.from({ length: 200 }, (_, index) => `${word} request ${index}\n`).join("");
/** The problem is neither at the start nor at the end, so only recognising it finds it. */
const buried = (output, root?) => tellingLines(`${chatter("early")}${output}\n${chatter("late")}`, 1400, root);

test.each([
  ["jest", "  ● cart › totals\n\n    Expected: 6\n    Received: 5\n\n      at Object.toBe (src/cart.test.js:4:17)"],
  ["eslint", "src/cart.js\n  3:7  error  'tax' is never used  no-unused-vars\n\n✖ 1 problem (1 error, 0 warnings)"],
  [
    "pytest",
    "____ test_total ____\n>       assert total() == 6\nE       assert 5 == 6\ntest_cart.py:7: AssertionError",
  ],
  ["cargo", "error[E0308]: mismatched types\n  --> src/lib.rs:10:25\n10 | fn price() -> u32 { true }"],
  ["go test", "--- FAIL: TestTotal (0.00s)\n    cart_test.go:9: got 5, want 6\nFAIL\tshop/cart\t0.002s"],
  ["make", "m.c:1:20: error: 'totl' undeclared\nmake: *** [Makefile:3: all] Error 1"],
  ["ctest", "2/9 Test #2: cart ...***Failed    0.01 sec\ncart.c:8:adds_up:FAIL: Expected 6 Was 5"],
  ["npm ci", "npm error code EUSAGE\nnpm error Missing: left-pad@1.3.0 from lock file"],
])("a problem in the form that %s prints", (_tool, output) => {
  expect(buried(output)).toContain(output.replaceAll("\n\n", "\n"));
});

test.each([
  ["pnpm", "packages/cart test:unit:", "packages/shop test:unit:"],
  ["turbo", "@acme/cart:test:", "@acme/shop:test:"],
  ["yarn", "[@acme/cart]:", "[@acme/shop]:"],
])("a problem behind the prefixes of %s, among another task's lines", (_tool, cart, shop) => {
  const problem = ["not ok 1 - adds the tax", "  expected: 6", "  actual: 5"];
  const other = chatter(`${shop} late`);
  const mixed = [...problem, "ok 2 - adds up", "# fail 1"].map((line) => `${cart} ${line}\n${other}`).join("");
  expect(buried(`${mixed}${shop} Done`)).toContain(`${cart} ${problem.join("\n")}\n${cart} # fail 1`);
});

test("output that no rule knows gives its end, without noise, colours or the place's path", () => {
  const end =
    "\u001b[31m/slipway/place/a.txt\u001b[0m is stale\u0007!\r\n10%\r100%\nnpm error code 1\nnpm notice New version\n";
  expect(tellingLines(chatter("early") + end, 60)).toBe("early request 199\na.txt is stale\\u0007!\n100%");
});

test("any output gives printable text within the limit", () => {
  const known = fc.constantFrom("error: ", "FAIL ", "Tests: 1 failed", "warning: ", "a.js", "\u001b[1m", "\r", "");
  const line = fc
    .tuple(known, fc.string({ unit: "binary", maxLength: 150, size: "max" }))
    .map((parts) => parts.join(""));
  const property = fc.property(fc.array(line, { maxLength: 60, size: "max" }), fc.nat(1500), (lines, bytes) => {
    const told = tellingLines(lines.join("\n"), bytes);
    expect(Buffer.byteLength(told)).toBeLessThanOrEqual(bytes);
    expect(told.replace(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
  });
  fc.assert(property, { seed: 2 });
});
