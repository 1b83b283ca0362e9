import { expect, test } from "vitest";
import { layOut } from "./layout.ts";

/** Each stage as its slots, a lane in brackets, with the slots that lead to each. */
const drawn = (tasks) =>
  layOut(Object.entries(tasks).map(([key, needs]) => ({ key, dependsOn: [...needs] }))).map((stage) =>
    stage.map(({ source, isLane, dependsOn }) => `${isLane ? `(${source.key})` : source.key}<${dependsOn}`),
  );

test("a task stands after its last dependency, beside the one it follows, and an implied edge is left out", () => {
  expect(drawn({ e: "ac", d: "b", c: "a", a: "", b: "" })).toEqual([["a<", "b<"], ["c<a", "d<b"], ["e<c"]]);
});

test("an edge that crosses a stage gets a lane", () => {
  expect(drawn({ a: "", b: "a", c: "", d: "bc" })).toEqual([["a<", "c<"], ["b<a", "(c)<c"], ["d<b,c 1"]]);
});
