import fc from "fast-check";
import { expect, test } from "vitest";
import { maskingOutput } from "./secrets.ts";

test("however the output is cut into chunks, it is masked as it is whole", () => {
  const secrets = ["abab", "ababé.c", "é.ca"];
  const text = fc.array(fc.constantFrom(...secrets, "a", "b", "ab", "é", ".c", "\n")).map((parts) => parts.join(""));
  const property = fc.property(text, fc.integer({ min: 1, max: 9 }), (whole, size) => {
    const [bytes, chunks] = [Buffer.from(whole), []];
    const output = maskingOutput(secrets, (chunk) => chunks.push(chunk));
    for (let at = 0; at < bytes.length; at += size) output.write(bytes.subarray(at, at + size));
    if (whole.endsWith("\n")) expect(Buffer.concat(chunks).at(-1)).toBe(10);
    output.end();
    expect(Buffer.concat(chunks).toString()).toBe(whole.replace(/ababé\.c|é\.ca|abab/g, "***"));
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});
