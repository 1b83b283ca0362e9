import { EXIT } from "../../../host/errors.ts";
import { type LandInput, land } from "../../../operations/gate/land.ts";
import { workspaceOf } from "../../../operations/gate/progress.ts";
import type { Run } from "../../command.ts";
import { verdictAnswer, whereToFix } from "./card.ts";
import { withProgress } from "./progress.ts";

export const run: Run<LandInput> = async (cli) => {
  const {
    host,
    terminal,
    args: [item],
    options,
  } = cli;
  const data = await withProgress(terminal, (watch) => land(cli, { ...options, item }, watch));
  const answer = verdictAnswer(terminal, data);
  if (!options.wait && data.endedAt === null)
    return { ...answer, exit: EXIT.done, hint: `Follow it with \`slipway wait ${data.id}\`.` };
  const done = data.state === "landed" && workspaceOf(host, data.id);
  return {
    ...answer,
    hint: done ? `\`slipway finish${done.argument}\` removes the workspace.` : whereToFix(cli, data),
  };
};
