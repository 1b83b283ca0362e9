import { EXIT } from "../../../host/errors.ts";
import { plural } from "../../../host/values/text.ts";
import type { Problem } from "../../../rigs/verify.ts";
import type { Command } from "../../command.ts";
import { chosenRigs, NAME_ARGUMENT } from "./chosen.ts";

export const rigVerify: Command = {
  name: "rig verify",
  summary: "Prove that a rig is a clean working clone of its canonical",
  description: "Names each problem with its repair, and exits 1 if there is any.",
  arguments: NAME_ARGUMENT,
  examples: ["slipway rig verify", "slipway rig verify shop"],
  async run(invocation) {
    const { verifyRig } = await import("../../../rigs/verify.ts");
    const { host, terminal } = invocation;
    const problems: Problem[] = [];
    const lines: string[] = [];
    for (const rig of await chosenRigs(invocation)) {
      const found = await verifyRig(host, rig);
      const verdict = found.length
        ? terminal.paint("red", plural(found.length, "problem"))
        : terminal.paint("green", "ok");
      lines.push(
        `${rig.name}: ${verdict}`,
        ...found.map((each) => `  ${each.code}: ${each.message}\n    ${each.repair}`),
      );
      problems.push(...found);
    }
    const ok = problems.length === 0;
    return { data: { ok, problems }, text: lines.join("\n"), exit: ok ? EXIT.done : EXIT.no };
  },
};
