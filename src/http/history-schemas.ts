// The answers about a rig's past: its submissions, their diffs, and its statistics.
import * as z from "zod";
import { list, submission } from "./schemas.ts";

const text = z.string();
const time = z.iso.datetime();

export const submissionList = z.object({
  submissions: list(submission).describe("Newest first"),
  nextCursor: text.nullable().describe("Null on the last page"),
});

export const submissionDiff = z.object({
  commits: list(z.object({ commit: text, subject: text, author: text, at: time })).describe(
    "The last 250, oldest first",
  ),
  paths: list(text).describe("The first 3,000"),
  commitCount: z.int(),
  pathCount: z.int(),
  patch: text.describe("Its first MiB"),
  truncated: z.boolean().describe("Whether any of `commits`, `paths` and `patch` is cut short"),
});

const figures = {
  landed: z.int(),
  failed: z.int(),
  waitP50Ms: z.number().nullable().describe("From submitting to landing or failing. Null when none did"),
};

export const stats = z
  .object({
    rig: text,
    days: z.int(),
    since: time.describe("When the first bucket starts"),
    bucket: z.enum(["hour", "day"]).describe("An hour for up to 2 days, else a day in the server's time zone"),
    ...figures,
    waitP95Ms: z.number().nullable(),
    conflicts: z.int(),
    checks: list(
      z.object({
        name: text,
        runs: z.int().describe("Those that passed or failed"),
        failed: z.int(),
        reused: z.int(),
        flaky: z.int().describe("The trials in which it ran and was found flaky"),
        medianMs: z.number().nullable().describe("Null when it was only reused"),
      }),
    ).describe("The slowest first"),
    series: list(z.object({ at: time, ...figures })).describe("Every bucket by its start, oldest first"),
  })
  .meta({ id: "Stats" });
