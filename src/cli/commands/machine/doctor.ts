import { EXIT } from "../../../host/errors.ts";
import type { Command } from "../../command.ts";

export const doctor: Command = {
  name: "doctor",
  summary: "Check that this machine can run the gate, and name the fix for each problem",
  description:
    "Looks at git, Node.js, the host settings, the sandbox, the limits that it can keep, overlays, Git LFS, the database, Chromium, Temporal and its workers, the agent and the model (without starting either), and each rig: what `rig verify` finds, its recorded PATH, and on a forge the token's account and the branch rules. It rebuilds a damaged database, and keeps the old file. Needs no rig. Exits 1 on a problem.",
  examples: ["slipway doctor"],
  async run({ host, terminal }) {
    const { diagnose } = await import("../../../doctor/doctor.ts");
    const { CHANGE_SUBJECTS } = await import("../../../doctor/change-findings.ts");
    const data = await diagnose(host, CHANGE_SUBJECTS);
    const width = Math.max(...data.checks.map(({ name }) => name.length));
    const lines = data.checks.map(({ name, ok, message, hint }) => {
      const mark = ok ? terminal.paint("green", "ok     ") : terminal.paint("red", "problem");
      const details = [
        ...message.split("\n"),
        ...(hint?.split("\n") ?? []).map((line) => terminal.paint("cyan", line)),
      ];
      return `${mark}  ${name.padEnd(width)}  ${details.join(`\n${" ".repeat(width + 11)}`)}`;
    });
    return { data, text: lines.join("\n"), exit: data.ok ? EXIT.done : EXIT.no };
  },
};
