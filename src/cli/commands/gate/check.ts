import type { Command } from "../../command.ts";

export const check: Command<{
  branch?: string;
  into?: string;
  adoptPolicy?: boolean;
  fresh?: boolean;
  apply?: boolean;
}> = {
  name: "check",
  summary: "Run the gate's checks on the would-be candidate, and land nothing",
  description: "Uncommitted edits and new files count. Ignored files do not.",
  arguments: { "[item]": "the workspace; by default, the one that holds the current directory" },
  options: {
    "--branch <name>": "check this branch of the rig",
    "--into <target>": "merge with this branch, under its policy",
    "--adopt-policy": "judge a policy change by the new policy alone",
    "--fresh": "use no cache and no earlier pass",
    "--apply": "put what the steps rewrote into the workspace, uncommitted, and check again",
  },
  examples: ["slipway check", "slipway check policy", "slipway check --apply"],
  async run({ host, cwd, bind, here, terminal, args: [item], options: { branch, into, adoptPolicy, fresh, apply } }) {
    const { submit } = await import("../../../gate/submissions/submit.ts");
    const { waitFor } = await import("../../../gate/submissions/wait.ts");
    const { viewOf } = await import("../../../gate/submissions/view.ts");
    const { appliedLines, verdictAnswer, whereToFix } = await import("./card.ts");
    const { withProgress } = await import("./progress.ts");
    const binding = await bind();
    const request = { kind: "check", item, branch, into, adoptPolicy, fresh, here: await here() } as const;
    const checkOnce = async () => {
      const queued = await submit(binding, request);
      return withProgress(terminal, (options) => waitFor(host, queued.id, options));
    };
    const { ended, applied, left } = apply
      ? await (await import("../../../gate/apply.ts")).checkAndApply(binding, request, checkOnce)
      : { ended: await checkOnce(), applied: undefined, left: undefined };
    const { id, failure, target, warnings } = viewOf(host, ended);
    const data = { passed: ended.state === "passed", failure, id, item: ended.item, target, warnings, applied, left };
    const answer = verdictAnswer(host, terminal, ended);
    const text = [...(applied ? appliedLines(applied, left) : []), answer.text].join("\n");
    const commit = applied?.[0] && data.passed ? "Look over the applied changes, commit them, and land." : undefined;
    return { ...answer, data, text, hint: commit ?? whereToFix(host, cwd, ended) };
  },
};
