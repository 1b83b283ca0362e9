import { EXIT } from "../../../host/errors.ts";
import type { Command } from "../../command.ts";

export const land: Command<{
  branch?: string;
  into?: string;
  request?: string;
  adoptPolicy?: boolean;
  again?: boolean;
  wait: boolean;
}> = {
  name: "land",
  summary: "Submit committed work to the gate, and wait for the verdict",
  description:
    "The gate merges the commit with the target's tip, checks that tree, and pushes it if it passes. In a client, with no item, this submits HEAD. Ending this command does not withdraw the submission.",
  arguments: { "[item]": "the workspace; by default, the one that holds the current directory" },
  options: {
    "--branch <name>": "submit this branch of the rig, which needs no workspace",
    "--into <target>": "land on this branch, under its policy",
    "--request <number>": "submit the head of this merge or pull request, to the request's own target",
    "--adopt-policy": "judge a policy change by the new policy alone, and record that",
    "--again": "land the item as it is now, though an earlier landing of it was reverted or differs",
    "--no-wait": "return once it is queued",
  },
  examples: [
    "slipway land",
    "slipway land fix-login --no-wait",
    "slipway land --branch hotfix --into release-2",
    "slipway land --request 12",
  ],
  async run({
    host,
    cwd,
    bind,
    here,
    terminal,
    args: [item],
    options: { branch, into, request, adoptPolicy, again, wait },
  }) {
    const [binding, { submit }] = await Promise.all([bind(), import("../../../gate/submissions/submit.ts")]);
    const { named } = await import("../../../gate/submissions/failure.ts");
    const { waitFor } = await import("../../../gate/submissions/wait.ts");
    const { verdictAnswer, whereToFix } = await import("./card.ts");
    const { withProgress } = await import("./progress.ts");
    const queued =
      request === undefined
        ? await submit(binding, { kind: "land", item, branch, into, adoptPolicy, again, here: await here() })
        : await (await import("../../../gate/requests/submit-request.ts")).submitNumbered(binding, request, {
            item,
            branch,
            into,
            adoptPolicy,
          });
    if (!wait && queued.endedAt === null) {
      return {
        ...verdictAnswer(host, terminal, queued),
        exit: EXIT.done,
        hint: `Follow it with \`slipway wait ${queued.id}\`.`,
      };
    }
    const submission = await withProgress(terminal, (options) => waitFor(host, queued.id, options));
    const isDone = submission.state === "landed" && submission.workspaceId !== null;
    return {
      ...verdictAnswer(host, terminal, submission),
      hint: isDone
        ? `\`slipway finish${named(submission)}\` removes the workspace.`
        : whereToFix(host, cwd, submission),
    };
  },
};
