import { type RollbackInput, rollBackProject } from "../../../operations/projects/releases.ts";
import type { Run } from "../../command.ts";
import { releaseAnswer } from "./release-answer.ts";

export const run: Run<RollbackInput> = async (cli) => {
  let landed = 0;
  const data = await rollBackProject(
    cli,
    { ...cli.options, project: cli.args[0] },
    {
      onProgress({ generation }) {
        landed = generation;
        cli.terminal.note(`Landed the tree of generation ${Number(cli.options.to)} as generation ${generation}.`);
      },
    },
  );
  return releaseAnswer(data, landed);
};
