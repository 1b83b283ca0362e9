import { EXIT } from "../../../host/errors.ts";
import { shortSha } from "../../../host/values/text.ts";
import { syncRigs } from "../../../operations/rigs/upkeep.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  let isFault = false;
  const { rigs } = await syncRigs(
    cli,
    { name: cli.args[0] },
    { onProgress: ({ noVerdict }) => (isFault ||= noVerdict) },
  );
  const exit = isFault ? EXIT.noVerdict : rigs.some(({ reason }) => reason) ? EXIT.no : EXIT.done;
  const lines = rigs.map(({ name, head, moved, reason }) =>
    reason ? `${name}: not moved: ${reason}` : `${name}: ${moved ? "moved to" : "up to date at"} ${shortSha(head)}`,
  );
  const hint = exit === EXIT.done ? undefined : "`slipway rig verify` gives the repair for a rig's own problems.";
  return { data: { rigs }, text: lines.join("\n"), hint, exit };
};
