import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { parseLsof, workingIn } from "./processes.ts";

test("lsof's answer gives a process's parent and folder", () => {
  const all = parseLsof(execFileSync("lsof", ["-nPw", "-F", "pRcftdn", "-p", String(process.pid)]).toString());
  expect(all).toMatchObject([{ pid: process.pid, parent: process.ppid }]);
  expect(workingIn(process.cwd(), all)).toHaveLength(1);
  expect(workingIn(process.cwd().slice(0, -1), all)).toEqual([]);
});
