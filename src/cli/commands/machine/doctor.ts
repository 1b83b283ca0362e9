import { EXIT } from "../../../host/errors.ts";
import { doctor } from "../../../operations/machine/doctor.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const { terminal } = cli;
  const data = await doctor(cli);
  const width = Math.max(...data.checks.map(({ name }) => name.length));
  const lines = data.checks.map(({ name, ok, message, hint }) => {
    const mark = ok ? terminal.paint("green", "ok     ") : terminal.paint("red", "problem");
    const details = [...message.split("\n"), ...(hint?.split("\n") ?? []).map((line) => terminal.paint("cyan", line))];
    return `${mark}  ${name.padEnd(width)}  ${details.join(`\n${" ".repeat(width + 11)}`)}`;
  });
  return { data, text: lines.join("\n"), exit: data.ok ? EXIT.done : EXIT.no };
};
