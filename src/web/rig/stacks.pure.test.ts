import { expect, test } from "vitest";
import { inStacks } from "./stacks.ts";

test("a stack stays together, and nobody is lost to a missing parent or a circle", () => {
  const parents = { top: "middle", alone: null, middle: "base", base: null, orphan: "gone", x: "y", y: "x" };
  const placed = inStacks(Object.entries(parents).map(([item, parent]) => ({ item, parent })));
  expect(placed.map(({ one, depth }) => `${depth} ${one.item}`).join()).toBe(
    "0 alone,0 base,1 middle,2 top,0 orphan,0 x,1 y",
  );
});
