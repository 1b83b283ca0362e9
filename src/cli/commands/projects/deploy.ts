import { type DeployInput, deployProject } from "../../../operations/projects/releases.ts";
import type { Run } from "../../command.ts";
import { releaseAnswer } from "./release-answer.ts";

export const run: Run<DeployInput> = async (cli) => {
  let asked = 0;
  const data = await deployProject(
    cli,
    { ...cli.options, project: cli.args[0] },
    { onProgress: ({ generation }) => (asked = generation) },
  );
  return releaseAnswer(data, asked);
};
