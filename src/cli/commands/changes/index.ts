import { DEFAULT_PORT } from "../../../operations/machine/port.ts";
import type { Command } from "../../command.ts";

export const CHANGE_COMMANDS: readonly Command[] = [
  {
    name: "new",
    summary: "Make an app from a sentence, and print its URL",
    description:
      "It checks the agent, the model, the sandbox and Chromium first; in a terminal with no agent set, it offers the presets. Then it creates a project that is named after the sentence, runs the change and waits for the release. It uses this home's server, or starts one in the background, which `slipway stop` ends. Exits as `change` does, or 1 when the release fails.",
    arguments: { "<sentence>": "what the app is for, in quotes" },
    options: {
      "--port <number>": `for the server that it starts (default: ${DEFAULT_PORT}, or a free one if that is taken)`,
    },
    examples: ['slipway new "A guest book where visitors leave notes"'],
    load: () => import("./new.ts"),
  },
  {
    name: "change",
    summary: "Turn a goal into a plan, have agents do its tasks, and land the result as one",
    description:
      "It shows the tasks as they go, and exits 0 when the change has landed, 1 when it failed or was cancelled, or 4 when the host or the canonical failed or the target is red. Where the change stops for approval it returns too: with 0 under --review, and else with 4. Ending this command does not cancel the change.",
    arguments: { "[goal]": "what you want, in plain words and in quotes" },
    options: {
      "--review": "stop for your approval of the plan, and again of the result",
      "--request": "land by a request on the forge, as a change does anyway where the target takes no push",
      "--approve <id>": "let a waiting change go on: run its plan, or land its result",
      "--amend <id>": "send a waiting change your feedback, given in place of the goal",
      "--revision <n>": "with --approve or --amend: refuse unless the change still waits with this revision",
      "--list": "list the latest changes",
      "--show <id>": "show a change's plan and verdicts",
      "--wait <id>": "follow a change until it ends or needs approval",
      "--diff <id>": "show a change's work",
      "--output <id>": "show what its agents printed",
      "--task <key>": "with --diff or --output: this task's only",
      "--retry <id>": "go on with a change that failed or was cancelled",
      "--cancel <id>": "end a change and its agents",
      "--clean <id>": "remove an ended change's workspaces and branch; its commits stay in the rig",
      "--no-wait": "return once the change is under way",
    },
    examples: [
      'slipway change "Let visitors search the notes"',
      'slipway change "Add a dark theme" --review',
      'slipway change --amend 3 "Keep the header light"',
      "slipway change --approve 3",
      "slipway change --output 3 --task t2",
      "slipway change --retry 3 --no-wait",
    ],
    load: () => import("./change.ts"),
  },
];
