import fc from "fast-check";
import { expect, test } from "vitest";
import { slugOf } from "../names.ts";
import { readDescription, writeDescription } from "./description.ts";
import { forgeNumber, itemFor } from "./issue.ts";

const seeded = { seed: 5 };
const texts = fc
  .array(fc.oneof(fc.string({ unit: "grapheme" }), fc.constantFrom("\n", "\r\n", " ")))
  .map((parts) => parts.join(""));

test("a description is known again with any line ends, and not after an edit", () => {
  const property = fc.property(texts, fc.constantFrom("given", "made"), (text, source) => {
    const body = writeDescription({ source, text }, 7);
    const read = readDescription(`${body.replaceAll("\n", "\r\n")}\r\n`);
    expect(read.source).toBe(source);
    expect(writeDescription(read, 7)).toBe(body);
    expect(body.match(/^Closes #7$/gm)).toHaveLength(1);
    for (const edited of [`More\n${body}`, `${body}\nMore`, text]) expect(readDescription(edited)).toBeUndefined();
  });
  fc.assert(property, seeded);
});

test("any title gives an item that is its own slug and starts with the number", () => {
  const property = fc.property(fc.integer({ min: 1, max: 999_999_999 }), texts, (number, title) => {
    const item = itemFor({ number, title });
    expect(slugOf(item)).toBe(item);
    expect(forgeNumber(`#${item.split("-")[1]}`)).toBe(number);
  });
  fc.assert(property, seeded);
});
