import { EXIT, type ExitCode, explain } from "../../../host/errors.ts";
import { shortSha } from "../../../host/values/text.ts";
import { bind } from "../../../rigs/binding.ts";
import { rigData } from "../../../rigs/view.ts";
import type { Command } from "../../command.ts";
import { chosenRigs, NAME_ARGUMENT } from "./chosen.ts";

export const rigSync: Command = {
  name: "rig sync",
  summary: "Fast-forward a rig to its canonical, and record this shell's PATH and proxy for its runs",
  arguments: NAME_ARGUMENT,
  examples: ["slipway rig sync", "slipway rig sync shop"],
  async run(invocation) {
    const { syncRig } = await import("../../../rigs/sync.ts");
    const chosen = await chosenRigs(invocation);
    const rigs = [];
    let exit: ExitCode = EXIT.done;
    for (const each of chosen) {
      try {
        const { rig, moved, reason } = await syncRig(await bind(invocation.host, each));
        rigs.push({ ...rigData(rig), moved, reason: reason ?? null });
        if (reason) exit ||= EXIT.no;
      } catch (error) {
        // One rig's trouble must not keep the others from syncing.
        if (chosen.length === 1) throw error;
        rigs.push({ ...rigData(each), moved: false, reason: explain(error).message });
        exit = explain(error).exit === EXIT.noVerdict ? EXIT.noVerdict : exit || EXIT.no;
      }
    }
    const lines = rigs.map(({ name, head, moved, reason }) =>
      reason ? `${name}: not moved: ${reason}` : `${name}: ${moved ? "moved to" : "up to date at"} ${shortSha(head)}`,
    );
    const hint = exit === EXIT.done ? undefined : "`slipway rig verify` gives the repair for a rig's own problems.";
    return { data: { rigs }, text: lines.join("\n"), hint, exit };
  },
};
