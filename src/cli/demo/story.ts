// Every step requires the outcome that the narration promises, so the demo cannot claim what did not happen.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { commitSample, createSampleRepository, pullSample } from "../../git/sample.ts";
import { EXIT, type ExitCode, fault } from "../../host/errors.ts";
import { readText } from "../../host/files/files.ts";
import { type SampleMachine, surprise } from "./sample-machine.ts";
import { BOTH_HOURS, EARLY, type Edit, LATE, MENDED_RECEIPT, RECEIPT, RENAME, SHOP } from "./shop.ts";

interface Submission {
  readonly id: number;
  readonly item: string;
}

const EDITS = [RENAME, EARLY, LATE, RECEIPT];

async function commit(machine: SampleMachine, folder: string, { files, message }: Omit<Edit, "item">): Promise<void> {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  await commitSample(machine.git(folder), message);
}

const pathOf = async (machine: SampleMachine, { item }: Edit): Promise<string> =>
  (await machine.ask<{ path: string }>(["start", item])).path;

async function work(machine: SampleMachine, edit: Edit): Promise<void> {
  await commit(machine, await pathOf(machine, edit), edit);
  machine.say(`  ${edit.item} commits "${edit.message}"`);
}

async function lastSubmission(machine: SampleMachine, item: string): Promise<string> {
  const { submissions } = await machine.ask<{ submissions: Submission[] }>(["status"]);
  return String(Math.max(...submissions.filter((submission) => submission.item === item).map(({ id }) => id)));
}

export async function requireSandbox(machine: SampleMachine): Promise<void> {
  const { status, stdout, stderr } = await machine.attempt(["doctor"]);
  if (status === EXIT.done) return;
  const message = `The demo needs git and a working sandbox. \`slipway doctor\` says:\n${stdout}${stderr}`.trim();
  throw fault("demo_not_ready", message, "Apply the fix above, then run `slipway demo` again.");
}

async function register(machine: SampleMachine): Promise<void> {
  machine.chapter("Register a repository", "A tiny shop, whose slipway.toml has one check: its tests.");
  await createSampleRepository(machine.git(machine.client));
  await commit(machine, machine.client, { files: SHOP, message: "Open the shop" });
  await machine.show(["init"]);
}

async function startWork(machine: SampleMachine): Promise<void> {
  machine.chapter("Start four work items at once", "Each gets a workspace: its own worktree, branch and port.");
  await Promise.all(EDITS.map(({ item }) => machine.show(["start", item])));
  machine.say("");
  for (const edit of EDITS) await work(machine, edit);
  machine.chapter(
    "Check two of them alone",
    "One renames total(); the other adds a call to it. They share no file, so git sees no conflict.",
  );
  for (const { item } of [RENAME, RECEIPT]) await machine.show(["check", item]);
}

async function landAll(machine: SampleMachine): Promise<unknown[]> {
  machine.chapter("Queue all four", "The gate merges each with the tip of main and checks that tree in a sandbox.");
  for (const { item } of EDITS) await machine.show(["land", item, "--no-wait"]);
  const outcomes: unknown[] = [];
  async function outcome({ item }: Edit, exit: ExitCode, narration: string): Promise<void> {
    const wait = ["wait", await lastSubmission(machine, item)];
    outcomes.push(await machine.ask(wait, exit));
    machine.say(`\n${narration}`);
    await machine.show(wait, exit);
  }
  await outcome(RENAME, EXIT.done, "The rename lands.");
  await outcome(EARLY, EXIT.done, "So do the earlier hours.");
  await outcome(LATE, EXIT.conflict, "The later hours change the same line: a conflict.");
  await outcome(RECEIPT, EXIT.no, "The receipt passed alone, but fails with the rename. Main never sees it.");
  return outcomes;
}

async function mend(machine: SampleMachine): Promise<unknown[]> {
  async function land(edit: Edit): Promise<unknown> {
    await work(machine, edit);
    await machine.show(["land", edit.item]);
    return machine.ask(["wait", await lastSubmission(machine, edit.item)]);
  }
  machine.chapter("Resolve the conflict", "`update` merges main into the workspace and leaves the markers to edit.");
  await machine.show(["update", LATE.item], EXIT.conflict);
  const marked = readText(join(await pathOf(machine, LATE), "hours.txt")) ?? "";
  if (!marked.includes("<<<<<<<")) throw surprise("hours.txt has no conflict markers.");
  machine.transcript("cat hours.txt", marked);
  const hours = await land(BOTH_HOURS);
  machine.chapter("Mend the receipt", "The failure named the call to fix.");
  await machine.show(["update", RECEIPT.item]);
  return [hours, await land(MENDED_RECEIPT)];
}

async function finish(machine: SampleMachine): Promise<string[]> {
  machine.chapter("Finish, and pull", "Each landing on main is a tree that passed.");
  for (const { item } of EDITS) await machine.show(["finish", item]);
  const history = await pullSample(machine.git(machine.client));
  machine.transcript("git pull slipway main && git log --first-parent --oneline", history.join("\n"));
  const wanted = { ...RENAME.files, ...RECEIPT.files, ...MENDED_RECEIPT.files, ...BOTH_HOURS.files };
  const wrong = Object.entries(wanted).find(([name, content]) => readText(join(machine.client, name)) !== content);
  if (wrong) throw surprise(`${wrong[0]} on main is not what landed.`);
  machine.say("");
  return history;
}

export async function tellStory(machine: SampleMachine): Promise<object> {
  await requireSandbox(machine);
  machine.say(`Slipway demo. Every command below really runs, in ${machine.root} (shown as …).`);
  await register(machine);
  await startWork(machine);
  const submissions = [...(await landAll(machine)), ...(await mend(machine))];
  return { folder: machine.root, submissions, history: await finish(machine) };
}
