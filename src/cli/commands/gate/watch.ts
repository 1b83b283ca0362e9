import { oneLine } from "../../../host/values/text.ts";
import { watch } from "../../../operations/gate/watch.ts";
import type { Run } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const run: Run = async (cli) => {
  return {
    data: await watch(cli, {}, { signal: endingSignal(), onProgress: ({ news }) => cli.terminal.note(oneLine(news)) }),
  };
};
