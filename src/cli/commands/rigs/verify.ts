import { EXIT } from "../../../host/errors.ts";
import { plural } from "../../../host/values/text.ts";
import { verifyRigs } from "../../../operations/rigs/upkeep.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const { paint } = cli.terminal;
  const lines: string[] = [];
  const data = await verifyRigs(
    cli,
    { name: cli.args[0] },
    {
      onProgress({ rig, problems }) {
        const verdict = problems.length ? paint("red", plural(problems.length, "problem")) : paint("green", "ok");
        lines.push(
          `${rig}: ${verdict}`,
          ...problems.map((each) => `  ${each.code}: ${each.message}\n    ${each.repair}`),
        );
      },
    },
  );
  return { data, text: lines.join("\n"), exit: data.ok ? EXIT.done : EXIT.no };
};
