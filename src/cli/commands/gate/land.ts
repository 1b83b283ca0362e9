import { type LandInput, land } from "../../../operations/gate/land.ts";
import { workspaceOf } from "../../../operations/gate/progress.ts";
import type { Run } from "../../command.ts";
import { queuedAnswer, verdictAnswer, whereToFix } from "./card.ts";
import { withProgress } from "./progress.ts";

export const run: Run<LandInput> = async (cli) => {
  const {
    host,
    terminal,
    args: [item],
    options,
  } = cli;
  const data = await withProgress(terminal, (watch) => land(cli, { ...options, item }, watch));
  if (!options.wait && data.endedAt === null) return queuedAnswer(terminal, data);
  const done = data.state === "landed" && workspaceOf(host, data.id);
  return {
    ...verdictAnswer(terminal, data),
    hint: done ? `\`slipway finish${done.argument}\` removes the workspace.` : whereToFix(cli, data),
  };
};
