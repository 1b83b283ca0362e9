import { EXIT } from "../../../host/errors.ts";
import { oneLine, plural, printable, someOf } from "../../../host/values/text.ts";
import { type UpdateInput, update } from "../../../operations/workspaces/update.ts";
import type { Run } from "../../command.ts";
import { relayOutput } from "../../relay.ts";

export const run: Run<UpdateInput> = async (cli) => {
  let target = "";
  const input = { ...cli.options, item: cli.args[0] };
  const data = await relayOutput(cli.terminal, (relay) =>
    update(cli, input, {
      onProgress(progress) {
        target = progress.target;
        if (progress.output) relay(progress.output);
      },
    }),
  );
  if (data.outcome === "current") return { data, text: `Already up to date with ${target}.` };
  const verb = data.restacked ? "Restacked, and took in" : "Merged";
  const rebuilt = data.regenerated.length > 0 ? ` Regenerated ${someOf(data.regenerated)}.` : "";
  if (data.outcome === "merged")
    return { data, text: `${verb} ${target}, which changed ${plural(data.incoming.length, "file")}.${rebuilt}` };
  return {
    data,
    text: [
      `Merging ${target} left conflicts in:`,
      ...data.paths.map((file) => `  ${oneLine(file)}`),
      ...(data.failure ? [printable(data.failure)] : []),
    ].join("\n"),
    hint: `Resolve them in ${data.path}, run \`git add\` and \`git commit\`, then \`slipway land\`. \`git merge --abort\` goes back.`,
    exit: EXIT.conflict,
  };
};
