// Arguments and answers that several tools share.
import * as z from "zod";

export const ITEM = z.string().describe("The work item's name, such as fix-login. Never a path.");

export const ID = z
  .union([z.number(), z.string()])
  .describe("The submission's number, from land_submit or workspace_check.");

export const LONGEST_WAIT_SECONDS = 43;

export const WAIT_SECONDS = z
  .number()
  .min(0)
  .optional()
  .describe(`Wait up to this long for the verdict. Default 0, and at most ${LONGEST_WAIT_SECONDS}.`);

export const NAMES = z.array(z.string()).readonly();

export const OVERLAPS = z.array(z.object({ item: z.string(), paths: NAMES })).readonly();

export const SUBMISSION = z.object({
  id: z.number(),
  kind: z.enum(["land", "check"]),
  item: z.string(),
  head: z.string(),
  state: z.enum(["queued", "testing", "held", "landed", "passed", "failed", "conflict", "withdrawn", "error"]),
  commit: z.string().nullable(),
  generation: z.number().nullable(),
  failure: z
    .object({ check: z.string().nullable(), summary: z.string(), paths: NAMES, code: z.string(), hint: z.string() })
    .nullable(),
  target: z.string(),
  agent: z.string().nullable(),
  priority: z.string(),
  approval: z.object({ by: z.string(), at: z.string() }).nullable(),
  reverts: z.number().nullable(),
  revertedBy: z.number().nullable(),
  includes: NAMES,
  regenerated: NAMES,
  checks: z.array(z.object({ name: z.string(), verdict: z.string(), reason: z.string() })).readonly(),
  checkCounts: z.object({ ran: z.number(), failed: z.number(), reused: z.number() }),
  flaky: NAMES,
  warnings: NAMES,
  waiting: z
    .object({
      code: z.string(),
      message: z.string(),
      submissions: z.array(z.number()).readonly().optional(),
      paths: NAMES.optional(),
    })
    .nullable(),
  lane: z.string().nullable(),
  parent: z.string().nullable(),
  followedBy: z.object({ id: z.number(), state: z.string() }).nullable(),
  createdAt: z.string(),
  endedAt: z.string().nullable(),
});
