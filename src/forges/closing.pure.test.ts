import { expect, test } from "vitest";
import { closedIssues, closingPhrases } from "./closing.ts";

test("closing keywords are found once each, and not in a template's comment or in code", () => {
  const body =
    "Closes #1, fixes: #2\r\nRESOLVED acme/shop#3 <!-- Fixes #4 --> `closes #5`\n```\nfix #6\n```\nprefix #7 see #8";
  expect(closingPhrases(body)).toEqual(["Closes #1", "fixes: #2", "RESOLVED acme/shop#3"]);
  expect(closedIssues("Fix #1", body, "closes #9a, closes #0")).toEqual([1, 2]);
});
