// What a command comes to for an agent that has only tools: a call, or a job to ask a person for.
import { parseArgs } from "node:util";
import { inQuotes } from "../../host/values/text.ts";
import { LONGEST_WAIT_SECONDS } from "../shapes.ts";
import { TOOLS } from "../tools/index.ts";

/** `job` goes on from "ask a maintainer to". */
export type Equivalent = { readonly call: string } | { readonly job: string };

/** A command's flags are its tool's arguments of the same name. `force` picks a tool. */
const TOOL_OF: Readonly<Record<string, string>> = {
  start: "workspace_start",
  list: "workspace_list",
  diff: "workspace_diff",
  check: "workspace_check",
  update: "workspace_update",
  finish: "workspace_finish",
  "finish --force": "workspace_abandon",
  land: "land_submit",
  wait: "land_status",
  withdraw: "land_withdraw",
  status: "queue_status",
  log: "run_log",
  propose: "request_open",
};

type Flags = Readonly<Record<string, unknown>>;

/** `subject` is the command's item or number. */
type Job = string | ((subject: string, flags: Flags) => string);

/** For a command that has a tool, by the flag that the tool lacks. For any other, by its two words or its first. */
const JOB_OF: Readonly<Record<string, Job>> = {
  "--adopt-policy": "adopt the new policy",
  "--agent": (item, { agent }) => `give ${inQuotes(item)} to ${inQuotes(String(agent))}`,
  "--force": "withdraw it by force",
  "--into": (item, { into }) => `land ${inQuotes(item)} on ${into}`,
  "--kept": "list what can be restored",
  "--path": (item) => `record where ${inQuotes(item)} is now`,
  "--request": "land the request (if it is a workspace's own, land_submit does that)",
  approve: (id) => `approve submission ${id}`,
  change: "see to the change",
  doctor: "diagnose this machine",
  gc: "remove the workspaces that have landed",
  init: "set the repository up",
  pause: "pause the queue",
  project: "see to the project",
  "project conventions": "show you the app conventions",
  "project restore": "restore the project",
  "project rollback": "roll the project back",
  publish: "publish what has landed",
  restore: (item) => `restore ${inQuotes(item)}`,
  resume: "resume the queue",
  revert: (id) => `revert submission ${id}`,
  "rig add": "register the rig",
  "rig import": "register the city's rigs",
  "rig list": "list the rigs",
  "rig remove": "remove the rig",
  "rig sync": "sync the rig",
  "rig verify": "verify the rig",
  serve: "start the HTTP server",
  "start --into": (item, { from, into }) => `start ${inQuotes(item)} from ${from ?? into}, to land on ${into}`,
  stop: "restart the runner",
  warm: "warm the caches",
  worker: "start a worker",
};

export const UNNAMED_JOB = "do this on the command line";

/** `land_status` only looks, so in an answer with one of these codes it does not do what `wait` is named for. */
const RUNNER_STOPPED = ["stopped", "runner_stopped"];

const VALUED_FLAGS = ["agent", "branch", "from", "id", "into", "issue", "path", "priority", "request", "rig"];
const OPTIONS = Object.fromEntries(VALUED_FLAGS.map((name) => [name, { type: "string" } as const]));

const argumentsOf = (tool: string): string[] =>
  Object.keys(TOOLS.find(({ listing }) => listing.name === tool)?.listing.inputSchema.properties ?? {});

export const isToolArgument = (name: string): boolean =>
  Object.values(TOOL_OF).some((tool) => argumentsOf(tool).includes(name));

export function jobOf(keys: readonly string[], subject = "", flags: Flags = {}): string {
  const job = JOB_OF[keys.find((key) => Object.hasOwn(JOB_OF, key)) ?? ""] ?? UNNAMED_JOB;
  return typeof job === "string" ? job : job(subject, flags);
}

function callOf(tool: string, args: Flags): string {
  const shown = Object.entries(args).flatMap(([name, value]) => {
    const isNumber = (name === "id" || name === "issue") && /^\d+$/.test(String(value));
    return value === undefined ? [] : [`${name}: ${isNumber ? value : JSON.stringify(value)}`];
  });
  return shown.length > 0 ? `${tool} {${shown.join(", ")}}` : tool;
}

/** `words` follow `slipway`. `code` is that of the error, card or wait that names the command. */
export function equivalentOf(words: readonly string[], code?: unknown): Equivalent {
  const parsed = parseArgs({ args: [...words], options: OPTIONS, strict: false });
  // A server is bound to its rig.
  const { rig: _, ...values } = parsed.values;
  const [command = "", subject] = parsed.positionals;
  if (command === "wait" && RUNNER_STOPPED.includes(String(code)))
    return { job: `start the runner for submission ${subject}` };
  const { force, ...unforced } = values;
  const forced = force ? TOOL_OF[`${command} --force`] : undefined;
  const tool = forced ?? (Object.hasOwn(TOOL_OF, command) ? TOOL_OF[command] : undefined);
  if (!tool) return { job: jobOf([`${command} ${subject}`, command], subject) };
  const [flags, taken] = [forced ? unforced : values, argumentsOf(tool)];
  const lacking = Object.keys(flags).find((flag) => !taken.includes(flag));
  if (lacking) return { job: jobOf([`${command} --${lacking}`, `--${lacking}`], subject, flags) };
  const wait_seconds = command === "wait" ? LONGEST_WAIT_SECONDS : undefined;
  return { call: callOf(tool, { [taken.includes("id") ? "id" : "item"]: subject, ...flags, wait_seconds }) };
}
