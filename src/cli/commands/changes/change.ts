import { refusal } from "../../../host/errors.ts";
import {
  amendChange,
  approveChange,
  cancelChange,
  change,
  cleanChange,
  retryChange,
  waitForChange,
} from "../../../operations/changes/control.ts";
import { changeDiff, changeOutput, listChanges, showChange } from "../../../operations/changes/read.ts";
import type { Run } from "../../command.ts";
import { changeAnswer, cleanedAnswer, diffAnswer, endedAnswer, listAnswer, outputAnswer } from "./answers.ts";
import { notingServer, withAppLines } from "./app-lines.ts";
import { follow } from "./follow.ts";
import { forReview } from "./waiting.ts";

const ON_ONE = ["show", "wait", "diff", "output", "approve", "amend", "retry", "cancel", "clean"] as const;

type Options = Partial<Record<Exclude<(typeof ON_ONE)[number], "wait"> | "task" | "revision", string>> & {
  list?: boolean;
  review?: boolean;
  request?: boolean;
  /** A change's number, or false for `--no-wait`. */
  wait?: string | false;
};

const usage = (message: string): Error => refusal("usage", message, "Run `slipway change --help`.");

function chosenAction(goal: string | undefined, options: Options): "create" | "list" | (typeof ON_ONE)[number] {
  const [action, other] = [
    ...(goal === undefined || options.amend !== undefined ? [] : (["create"] as const)),
    ...(options.list ? (["list"] as const) : []),
    ...ON_ONE.filter((name) => typeof options[name] === "string"),
  ];
  if (!action) throw usage('A change needs a goal, as in `slipway change "Add a search box"`.');
  if (other) throw usage(`Give ${action === "create" ? "a goal" : `--${action}`} or --${other}, not both.`);
  if (options.task !== undefined && action !== "diff" && action !== "output")
    throw usage("--task goes with --diff or --output.");
  for (const flag of ["review", "request"] as const)
    if (options[flag] && action !== "create") throw usage(`--${flag} goes with a goal.`);
  if (options.revision !== undefined && action !== "approve" && action !== "amend")
    throw usage("--revision goes with --approve or --amend.");
  if (action === "amend" && goal === undefined)
    throw usage('--amend needs the feedback too, as in `slipway change --amend 3 "Use a table"`.');
  return action;
}

function revisionOf(given: string | undefined): number | undefined {
  if (given !== undefined && !/^\d{1,9}$/.test(given)) throw usage("--revision takes a whole number.");
  return given === undefined ? undefined : Number(given);
}

export const run: Run<Options> = async (cli) => {
  const {
    terminal,
    args: [goal = ""],
    options,
  } = cli;
  const { task, review, request } = options;
  const action = chosenAction(cli.args[0], options);
  const { name: rig } = await cli.rig();
  if (action === "list") return listAnswer(terminal, await listChanges(cli, {}));
  const id = action === "create" ? "" : String(options[action]);
  if (action === "diff") return diffAnswer(await changeDiff(cli, { id, task }), task);
  if (action === "output") return outputAnswer(terminal, await changeOutput(cli, { id, task }), task);
  if (action === "clean") return cleanedAnswer(await cleanChange(cli, { id }), rig);
  if (action === "cancel") return changeAnswer(terminal, await cancelChange(cli, { id }), rig);
  const wait = options.wait !== false && action !== "show";
  const input = { goal, feedback: goal, id, wait, review, request, revision: revisionOf(options.revision) };
  const operation = {
    create: change,
    show: showChange,
    approve: approveChange,
    amend: amendChange,
    retry: retryChange,
    wait: waitForChange,
  }[action];
  const view = await notingServer(cli, () =>
    follow(terminal, (show) => operation(cli, input, { onProgress: (now) => show(now, rig) })),
  );
  return withAppLines(cli, view, await forReview(cli, view, (wait ? endedAnswer : changeAnswer)(terminal, view, rig)));
};
