import { EXIT } from "../../../host/errors.ts";
import { oneLine, plural } from "../../../host/values/text.ts";
import { warm } from "../../../operations/gate/warm.ts";
import type { Run } from "../../command.ts";
import { cardBody } from "./card.ts";
import { withLine } from "./progress.ts";

export const run: Run = async (cli) => {
  const { terminal } = cli;
  const data = await withLine(terminal, (say) =>
    warm(cli, {}, { onProgress: ({ step }) => say(`warm: ${step ? `running ${oneLine(step)}` : "checking out"}`) }),
  );
  const { name } = await cli.rig();
  if (data.failure)
    return {
      data,
      text: [`${name} is not warm.`, ...cardBody(terminal, data.failure)].join("\n"),
      exit: EXIT.noVerdict,
    };
  return {
    data,
    text: `${name} is warm, with ${plural(data.spares, "spare workspace")}${data.built ? " and a new cache" : ""}.`,
  };
};
