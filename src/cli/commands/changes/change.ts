import { refusal } from "../../../host/errors.ts";
import { cancelChange, change, cleanChange, retryChange, waitForChange } from "../../../operations/changes/control.ts";
import { changeDiff, changeOutput, listChanges, showChange } from "../../../operations/changes/read.ts";
import type { Run } from "../../command.ts";
import { changeAnswer, cleanedAnswer, diffAnswer, endedAnswer, listAnswer, outputAnswer } from "./answers.ts";
import { follow } from "./follow.ts";

const ON_ONE = ["show", "wait", "diff", "output", "retry", "cancel", "clean"] as const;

type Options = Partial<Record<Exclude<(typeof ON_ONE)[number], "wait"> | "task", string>> & {
  list?: boolean;
  /** A change's number, or false for `--no-wait`. */
  wait?: string | false;
};

const usage = (message: string): Error => refusal("usage", message, "Run `slipway change --help`.");

function chosenAction(goal: string | undefined, options: Options): "create" | "list" | (typeof ON_ONE)[number] {
  const [action, other] = [
    ...(goal === undefined ? [] : (["create"] as const)),
    ...(options.list ? (["list"] as const) : []),
    ...ON_ONE.filter((name) => typeof options[name] === "string"),
  ];
  if (!action) throw usage('A change needs a goal, as in `slipway change "Add a search box"`.');
  if (other) throw usage(`Give ${action === "create" ? "a goal" : `--${action}`} or --${other}, not both.`);
  if (options.task !== undefined && action !== "diff" && action !== "output")
    throw usage("--task goes with --diff or --output.");
  return action;
}

export const run: Run<Options> = async (cli) => {
  const {
    terminal,
    args: [goal = ""],
    options,
  } = cli;
  const { rig, task } = options;
  const action = chosenAction(cli.args[0], options);
  if (action === "list") return listAnswer(terminal, await listChanges(cli, {}));
  const id = action === "create" ? "" : String(options[action]);
  if (action === "diff") return diffAnswer(await changeDiff(cli, { id, task }), task);
  if (action === "output") return outputAnswer(terminal, await changeOutput(cli, { id, task }), task);
  if (action === "clean") return cleanedAnswer(await cleanChange(cli, { id }), rig);
  if (action === "cancel") return changeAnswer(terminal, await cancelChange(cli, { id }), rig);
  if (action === "show") return changeAnswer(terminal, await showChange(cli, { id }), rig);
  const wait = options.wait !== false;
  const operation = { create: change, retry: retryChange, wait: waitForChange }[action];
  const view = await follow(terminal, (show) =>
    operation(cli, { goal, id, wait }, { onProgress: (now) => show(now, rig) }),
  );
  return (wait ? endedAnswer : changeAnswer)(terminal, view, rig);
};
