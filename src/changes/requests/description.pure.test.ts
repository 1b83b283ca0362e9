import { expect, test } from "vitest";
import { closingPhrases } from "../../forges/closing.ts";
import { disarmed } from "../../forges/disarm.ts";
import { masking } from "../../gate/reports/mask.ts";
import { descriptionOf, titleOf } from "./description.ts";

const mask = masking(["hunter2-secret"], ["/home/ada"]);
const changeWith = (text, count = 1) => ({
  ...{ id: 3, state: "landing", goal: text, title: text, submission: null, failure: null },
  tasks: Array(count).fill({
    key: "t1",
    title: text,
    objective: text,
    dependsOn: [],
    state: "landed",
    submissions: [],
  }),
});

test.each([
  ["ask @ada and @acme/team", /@\w/],
  ["Fixes #7, closes acme/shop#8 and !9", /[#!]\d/],
  ["GH-7, and closes SHOP-12", /-\d/],
  ["Closes https://git.example.test/acme/shop/issues/7", /issues\/\d/],
  ["Co-authored-by: Eve\n  Removes-Route: GET /\nSlipway-Head : 1", /^\s*[\w-]+\s*:/m],
  ["Tidy [skip ci] [CI skip]", /\[\w/],
])("%j reads the same, and does not act", (text, acting) => {
  expect(disarmed(text)).not.toMatch(acting);
  expect(disarmed(text).replaceAll("\u2060", "")).toBe(text);
});

test("no text leaves its code block, and no secret or path is shown", () => {
  const body = descriptionOf(changeWith("```\nFixes #7\n/merge\n```\nhunter2-secret in /home/ada/x"), mask);
  expect(closingPhrases(body)).toEqual([]);
  expect(body).toContain("````text\n  ```\n");
  expect(body).not.toMatch(/^\/merge|hunter2|\/home\/ada/m);
});

test("the longest plan fits a description, and a title makes no draft", () => {
  expect(descriptionOf(changeWith("`\n".repeat(8000), 12), mask).length).toBeLessThan(60_000);
  for (const title of ["WIP: a", "[WIP] a", "Draft: a", "(draft) a"])
    expect(titleOf(changeWith(title), mask)).toBe(`\u2060${title}`);
});
