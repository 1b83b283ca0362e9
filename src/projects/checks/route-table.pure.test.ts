import { expect, test } from "vitest";
import { parseRouteTable } from "./route-table.ts";

const table = (...routes) => JSON.stringify({ routes });

test("a table is sorted, without repeats", () => {
  expect(parseRouteTable(table("post /b", "GET  /a/:id", "POST /b"))).toEqual(["GET /a/:id", "POST /b"]);
});

test.each([
  ["", "it printed nothing."],
  ["null", "it printed null"],
  [`Listening\n${table("GET /")}`, "it printed Listening"],
  [table("GET /", "GET /our team"), '"GET /our team" is not a method and a path'],
  [table({ path: "/" }), '{"path":"/"} is not'],
])("%j is no table, and the answer says why", (text, problem) => {
  expect(parseRouteTable(text)).toEqual(expect.stringContaining(problem));
});
