import { expect, test } from "vitest";
import { partFrom } from "./part.ts";

const tailOf = (text: string, tail: number, offset = 0) => partFrom(Buffer.from(text), { offset, tail }, true);

test("a tail starts at a line, or at a character when it holds no line's start", () => {
  expect(tailOf("one\ntwo\nthree\n", 8)).toEqual({ text: "three\n", offset: 8, nextOffset: 14, done: true });
  expect(tailOf("one\ntwo\nthree\n", 10).text).toBe("two\nthree\n");
  expect(tailOf("ééé\n", 4).text).toBe("é\n");
  expect(tailOf("one\n", 0)).toMatchObject({ text: "", done: true });
});

test("a reader who is within the tail skips nothing", () => {
  expect(tailOf("one\ntwo\n", 100).text).toBe("one\ntwo\n");
  expect(tailOf("one\ntwo\n", 6, 5).text).toBe("wo\n");
});
