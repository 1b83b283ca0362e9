import * as z from "zod";
import { status } from "../../operations/gate/status.ts";
import { boundedLine, OFFSET, PAGE, pageOf } from "../forge-text.ts";
import { NAMES, SUBMISSION } from "../shapes.ts";
import { defineTool } from "../tool.ts";

const LAST_ENDED = 5;
const ROWS_IN_PAGE = 30;

type Status = Awaited<ReturnType<typeof status>>;

const ROW = SUBMISSION.pick({ id: true, item: true, state: true, agent: true, priority: true }).extend({
  step: z.string().optional(),
  waiting: z.object({ code: z.string(), message: z.string() }).optional(),
  failure: z.object({ code: z.string(), check: z.string().nullable() }).optional(),
});

function rowOf(submission: Status["submissions"][number]): z.output<typeof ROW> {
  const { id, item, state, agent, priority, step, waiting, failure } = submission;
  return {
    ...{ id, item, state, agent, priority },
    ...(step !== null && { step }),
    ...(waiting && { waiting: { code: waiting.code, message: boundedLine(waiting.message.split("\n")[0] ?? "") } }),
    ...(failure && { failure: { code: failure.code, check: failure.check } }),
  };
}

function warningsOf({ red, audit, remote, forgePause, reportsBehind: behind }: Status): string[] {
  const problems = [audit?.failure, remote?.problem].flatMap((one) => (one ? [`${one.message} ${one.hint}`] : []));
  if (red) problems.unshift(red.message);
  if (forgePause) problems.push(forgePause.message);
  if (!behind) return problems;
  return [...problems, boundedLine(`Reports to the forge are behind: ${behind.reason ?? "it has not answered yet."}`)];
}

export const queueStatus = defineTool({
  name: "queue_status",
  title: "Show the queue",
  description: `The open submissions, oldest first and with why each waits, then the last ${LAST_ENDED} that ended. A page has ${ROWS_IN_PAGE}. land_status has the whole of one.`,
  input: { offset: OFFSET.describe("The submission to start at, counted from 0: pass `nextOffset`.") },
  output: z.object({
    branch: z.string(),
    paused: z.boolean(),
    open: z.number(),
    submissions: z.array(ROW),
    warnings: NAMES,
    ...PAGE,
  }),
  async read({ offset = 0 }, context) {
    const whole = await status(context, { ended: LAST_ENDED });
    const { branch, paused, submissions } = whole;
    const open = submissions.filter(({ endedAt }) => endedAt === null);
    const ended = submissions.filter(({ endedAt }) => endedAt !== null);
    const { entries, ...page } = pageOf([...open, ...ended], offset, ROWS_IN_PAGE);
    return { branch, paused, open: open.length, submissions: entries.map(rowOf), warnings: warningsOf(whole), ...page };
  },
});
