import type { Command } from "../../command.ts";

export const check: Command<{ branch?: string; into?: string; adoptPolicy?: boolean; fresh?: boolean }> = {
  name: "check",
  summary: "Run the gate's checks on the would-be candidate, and land nothing",
  description: "Uncommitted edits and new files count. Ignored files do not.",
  arguments: { "[item]": "the workspace; by default, the one that holds the current directory" },
  options: {
    "--branch <name>": "check this branch of the rig",
    "--into <target>": "merge with this branch, under its policy",
    "--adopt-policy": "judge a policy change by the new policy alone",
    "--fresh": "use no cache and no earlier pass",
  },
  examples: ["slipway check", "slipway check policy"],
  async run({ host, cwd, bind, here, terminal, args: [item], options: { branch, into, adoptPolicy, fresh } }) {
    const { submit } = await import("../../../gate/submit.ts");
    const { waitFor } = await import("../../../gate/wait.ts");
    const { viewOf } = await import("../../../gate/view.ts");
    const { verdictAnswer, whereToFix } = await import("./card.ts");
    const { withProgress } = await import("./progress.ts");
    const queued = await submit(await bind(), {
      kind: "check",
      item,
      branch,
      into,
      adoptPolicy,
      fresh,
      here: await here(),
    });
    const ended = await withProgress(terminal, (options) => waitFor(host, queued.id, options));
    const { id, failure, target, warnings } = viewOf(ended);
    const data = { passed: ended.state === "passed", failure, id, item: ended.item, target, warnings };
    return { ...verdictAnswer(terminal, ended), data, hint: whereToFix(host, cwd, ended) };
  },
};
