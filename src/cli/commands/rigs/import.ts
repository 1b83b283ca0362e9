import { EXIT } from "../../../host/errors.ts";
import { oneLine } from "../../../host/values/text.ts";
import { importRigs } from "../../../operations/rigs/register.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const data = await importRigs(cli, { city: cli.args[0] ?? "" });
  const { rigs, failed } = data;
  const lines = [
    ...rigs.map(({ name, path, created }) => `${name}: ${created ? "registered" : "already registered"} at ${path}`),
    ...failed.flatMap(({ name, error }) => [`${name}: not registered: ${error.message}`, `  ${error.hint}`]),
  ];
  const exit = failed.length > 0 ? EXIT.no : EXIT.done;
  return { data, text: lines.map(oneLine).join("\n"), exit };
};
