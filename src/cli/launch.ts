// What `start -- COMMAND` and `exec` share: reading the command, and tying it to the terminal.
import { refusal } from "../host/errors.ts";
import { inQuotes, oneLine } from "../host/values/text.ts";
import type { ExecInput, Executed, Output, Result } from "../operations/workspaces/exec.ts";
import type { Invocation } from "./command.ts";
import { inWholeLines, type Lines } from "./relay.ts";
import { passingSignals } from "./signals.ts";

/** Only a launch needs it, and most starts are none. */
const load = async () => (await import("../operations/workspaces/exec.ts")).execWired;

/**
 * Reads `[item] [-- command…]`. An item that begins with a dash needs a `--` before it too, so `isItem` says whether
 * the first word after that is one.
 */
export function itemAndCommand(
  { args, beforeDashes = args.length }: Invocation<object>,
  isItem: (word: string) => boolean,
): { item?: string; command: readonly string[] } {
  const [first, second] = args;
  const isEscaped = beforeDashes === 0 && first !== undefined && isItem(first);
  const stray = beforeDashes > 1 || (isEscaped && second !== "--") ? second : undefined;
  if (stray !== undefined) {
    const hint = "Name one item, in quotes if it has spaces. A command goes after the item and `--`.";
    throw refusal(
      "usage",
      `There are too many arguments: ${inQuotes(stray)} follows the item ${inQuotes(first ?? "")}.`,
      hint,
    );
  }
  if (isEscaped) return { item: first, command: args.slice(2) };
  return { item: beforeDashes === 1 ? first : undefined, command: args.slice(beforeDashes) };
}

/** The command gets Slipway's own streams. With `--json` stdout is kept for the answer. */
export async function runAttached(cli: Invocation<object>, input: ExecInput): Promise<Executed> {
  const { terminal, options } = cli;
  const exec = await load();
  const onEnd = ({ problem }: Result): void => {
    if (problem) terminal.note(`${terminal.paint("red", "error:")} ${problem}`);
  };
  return passingSignals((signals) => exec(cli, input, { ...signals, stdio: [0, options.json ? 2 : 1, 2], onEnd }));
}

/** Each line of output gets its item in front, and stays on its own stream. */
export async function runLabelled(cli: Invocation<object>, input: ExecInput): Promise<Executed> {
  const { terminal, options } = cli;
  const exec = await load();
  const show = { stdout: options.json ? terminal.note : terminal.answer, stderr: terminal.note };
  const label = (item: string): string => terminal.paint("cyan", `[${oneLine(item)}]`);
  const open = new Map<string, Record<Output["stream"], Lines>>();
  function onOutput({ item, stream, output }: Output): void {
    const labelled = (to: (text: string) => void): Lines =>
      inWholeLines((lines) => to(lines.replace(/^|(?<=\n)/g, () => `${label(item)} `)));
    const streams = open.get(item) ?? { stdout: labelled(show.stdout), stderr: labelled(show.stderr) };
    open.set(item, streams);
    streams[stream].write(output);
  }
  function onEnd({ item, exit, signal, problem }: Result): void {
    for (const lines of Object.values(open.get(item) ?? {})) lines.end();
    const why = problem ?? (signal ? `Ended by ${signal}.` : `Exited with ${exit}.`);
    if (exit !== 0) terminal.note(`${label(item)} ${terminal.paint("red", why)}`);
  }
  return passingSignals((signals) => {
    // The reader has seen enough, as `head` does.
    terminal.streams.stdout().once("error", () => signals.send("SIGTERM"));
    return exec(cli, input, { ...signals, onOutput, onEnd });
  });
}
