import * as z from "zod";
import { check, checkData, submitCheck } from "../../operations/gate/check.ts";
import { submission } from "../../operations/gate/wait.ts";
import { ITEM, LONGEST_WAIT_SECONDS, NAMES, SUBMISSION, WAIT_SECONDS } from "../shapes.ts";
import { defineTool } from "../tool.ts";
import { awaitVerdict } from "../verdict.ts";

const ANSWER = SUBMISSION.pick({
  failure: true,
  id: true,
  item: true,
  target: true,
  regenerated: true,
  warnings: true,
  checks: true,
  checkCounts: true,
  state: true,
}).extend({
  passed: z.boolean().nullable(),
  hint: z.string().optional(),
  applied: NAMES.optional(),
  left: NAMES.optional(),
});

function answerOf(view: Parameters<typeof checkData>[0]): z.output<typeof ANSWER> {
  const { id, state, endedAt } = view;
  const hint = `There is no verdict yet, and the check goes on. Call \`land_status {id: ${id}, wait_seconds: ${LONGEST_WAIT_SECONDS}}\` while it is queued or testing.`;
  return { ...checkData(view), state, ...(endedAt === null && { passed: null, hint }) };
}

export const workspaceCheck = defineTool({
  name: "workspace_check",
  title: "Check a workspace",
  description:
    "Runs the gate's checks on a workspace's files, committed or not, merged with the target. It lands nothing. `failure` says what to fix. If `passed` is null, the wait ran out: give `id` to land_status, since calling this again starts another check. A change to slipway.toml needs the role maintainer.",
  input: {
    item: ITEM,
    wait_seconds: WAIT_SECONDS.describe(
      `Wait up to this long for the verdict. Default and most: ${LONGEST_WAIT_SECONDS}.`,
    ),
    fresh: z.boolean().optional().describe("Use no cache and no earlier pass."),
    apply: z
      .boolean()
      .optional()
      .describe("Put what the steps rewrote into the files, and check again. This always waits for the verdict."),
  },
  output: ANSWER,
  needs: "author",
  destructive: false,
  idempotent: false,
  async mutate({ item, fresh, apply }, context) {
    if (!apply) return answerOf(await submitCheck(context, { item, fresh }));
    const { id, applied, left } = await check(context, { item, fresh, apply });
    return { ...answerOf(await submission(context, { id })), applied, left };
  },
  follow: async ({ id, applied, left }, { wait_seconds = LONGEST_WAIT_SECONDS }, context) => ({
    ...answerOf(await awaitVerdict(context, id, wait_seconds)),
    applied,
    left,
  }),
});
