import { changeDiff as diffOf } from "../../changes/diff.ts";
import { readOutput } from "../../changes/output.ts";
import { changeView, findChange } from "../../changes/view.ts";
import type { Reach } from "../../checks/output/part.ts";
import type { Host } from "../../host/host.ts";
import { type Change, changesOf, tasksOf } from "../../store/apps/changes.ts";
import { runnerRecord } from "../../store/processes/runner.ts";
import type { Context } from "../context.ts";
import { withPreviewServed } from "./preview.ts";

export interface ChangeInput {
  readonly id: number | string;
}

export const chosenChange = async (context: Context, { id }: ChangeInput) =>
  findChange(context.host, await context.rig(), id);

export const listChanges = async ({ host, rig }: Context, { limit = 50 }: { limit?: number }) => ({
  changes: changesOf(host, (await rig()).id, limit).map((change) => changeView(host, change)),
});

export async function showChange(context: Context, input: ChangeInput) {
  const { host } = context;
  const view = changeView(host, await chosenChange(context, input));
  // A server starts a runner, and a mere look must not undo `slipway stop`.
  return runnerRecord(host).stoppedAt === null ? withPreviewServed(host, view) : view;
}

export async function changeDiff(context: Context, input: ChangeInput & { task?: string }) {
  const change = await chosenChange(context, input);
  return diffOf(await context.bind(), change, input.task);
}

/** What one task's agent printed, from an offset on. */
export const outputPart = async (context: Context, input: ChangeInput & Reach & { task: string }) =>
  readOutput(context.host, await chosenChange(context, input), input.task, input);

function wholeOutput(host: Host, change: Change, key: string): string {
  let output = "";
  for (
    let part = readOutput(host, change, key);
    part.text !== "";
    part = readOutput(host, change, key, { offset: part.nextOffset })
  )
    output += part.text;
  return output;
}

export async function changeOutput(context: Context, input: ChangeInput & { task?: string }) {
  const [{ host }, change] = [context, await chosenChange(context, input)];
  const keys = input.task === undefined ? tasksOf(host, change.id).map(({ key }) => key) : [input.task];
  return { id: change.id, tasks: keys.map((key) => ({ key, output: wholeOutput(host, change, key) })) };
}
