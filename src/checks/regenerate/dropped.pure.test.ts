import { expect, test } from "vitest";
import { droppedLine } from "./dropped.ts";

const base = "a 1.0\nb 1.0";

test.each([
  ["an upgrade that is undone", "a 1.1\nb 1.0", "a 1.0\nb 1.0\nc 1.0", "a 1.1"],
  ["an upgrade that the target took less far", "a 1.10\nb 1.0", "a 1.9\nb 1.0", "a 1.10"],
  ["an upgrade that went further", "a 1.1\nb 1.0", "a 1.2\nb 1.0", undefined],
  ["a new package in a newer release", `${base},\nc 1.0`, `${base}\nc 1.1`, undefined],
  ["a removed package that the target now needs", "a 1.0", `${base}\nc 1.0`, undefined],
])("%s", (_, work, rebuilt, line) => expect(droppedLine({ base, work, rebuilt }, false)).toBe(line));

test("a version is followed where the line above names its package", () => {
  const lock = (...pins: string[]) => pins.map((pin) => `name = ${pin.replace(" ", "\nversion = ")}`).join("\n");
  const [base, work] = [lock("a 1.0", "b 3.0"), lock("a 1.2", "b 3.0")];
  expect(droppedLine({ base, work, rebuilt: lock("a 1.1", "b 3.0") }, false)).toBe("version = 1.2");
  expect(droppedLine({ base, work, rebuilt: lock("new 0.1", "a 1.2", "b 2.0") }, false)).toBeUndefined();
});

test("where the file is still the target's, the work must be there in full", () => {
  expect(droppedLine({ base, work: "a 1.1\nb 1.0", rebuilt: "a 1.2\nb 1.0" }, true)).toBe("a 1.1");
  expect(droppedLine({ base, work: `${base}\nc 1.0`, rebuilt: `${base}\nc 1.0\nd 1.0` }, true)).toBeUndefined();
});
