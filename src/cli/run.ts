import { CommanderError } from "commander";
import { startDebugLog } from "../host/debug.ts";
import { EXIT, type ExitCode, explain, refusal } from "../host/errors.ts";
import { unlessMissing } from "../host/files/files.ts";
import { createHost, type Environment, type Host } from "../host/host.ts";
import { oneLine } from "../host/values/text.ts";
import { type Binding, bind } from "../rigs/binding.ts";
import { type Location, locate, lostRigOf, rigAt, rigNamed } from "../rigs/locate.ts";
import { keptHolding } from "../store/repositories/kept.ts";
import { type Rig, rigById } from "../store/repositories/rigs.ts";
import type { Answer, Invocation } from "./command.ts";
import { buildProgram } from "./program.ts";
import { createTerminal, type Streams, type Terminal } from "./terminal.ts";

export interface CliProcess {
  readonly argv: string[];
  readonly env: Environment;
  readonly entry: string;
  readonly cwd: () => string;
  readonly streams: Streams;
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

/** A shell that ran `finish` inside its workspace has moved with the folder, which still belongs to that rig. */
function rigOfKept(host: Host, cwd: string): Rig | undefined {
  const rigId = keptHolding(host, cwd)?.rigId;
  return rigId ? rigById(host, rigId) : undefined;
}

function invocation(
  host: Host,
  cwd: string,
  terminal: Terminal,
  args: string[],
  options: { rig?: string },
): Invocation<object> {
  const location = once(() => locate(host, cwd));
  const rig = once(async (): Promise<Rig> => {
    if (options.rig !== undefined) return rigNamed(host, options.rig);
    const found = await location();
    return (found ? undefined : (rigOfKept(host, cwd) ?? lostRigOf(host, cwd))) ?? rigAt(cwd, found);
  });
  const here = async (): Promise<Location | undefined> => {
    const [found, { id }] = [await location(), await rig()];
    return found?.rigs.some((candidate) => candidate.id === id) ? found : undefined;
  };
  return {
    host,
    cwd,
    terminal,
    args,
    options,
    here,
    rig,
    bind: once(async (): Promise<Binding> => bind(host, await rig())),
  };
}

function usageError(error: CommanderError, argv: string[]): Error {
  const words = error.message.replace(/^error: /, "").replace(/\n(\(Did you mean .*)$/, " $1");
  const message = error.code === "commander.help" ? "A command is missing." : oneLine(words);
  const isAboutCommand = ["commander.unknownCommand", "commander.help"].includes(error.code);
  const command = isAboutCommand
    ? undefined
    : argv.find((word, at) => !word.startsWith("-") && argv[at - 1] !== "--rig");
  return refusal("usage", message, `Run \`slipway ${command ? `${command} ` : ""}--help\`.`);
}

export async function runCli({ argv, env, entry, cwd, streams }: CliProcess): Promise<ExitCode> {
  const terminal = createTerminal(streams, env);
  const json = (argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv).includes("--json");
  // `JSON.stringify` leaves some control characters as they are. Spelled out, they parse to the same text.
  const printJson = (body: object): void => void streams.stdout().write(`${oneLine(JSON.stringify(body))}\n`);
  const warn = (message: string): void => terminal.note(`${terminal.paint("yellow", "warning:")} ${message}`);
  let exit: ExitCode = EXIT.done;

  function present(answer: Answer | undefined): void {
    if (!answer) return;
    exit = answer.exit ?? EXIT.done;
    if (json) printJson({ data: answer.data });
    else if (answer.text?.length) terminal.answer(answer.text);
    if (answer.hint && !json) terminal.note(terminal.paint("dim", answer.hint));
  }

  if (env.SLIPWAY_DEBUG) startDebugLog((line) => terminal.note(line));
  try {
    const host = createHost({ env, entry, warn });
    // The current directory may have been deleted; commands that name their rig still work.
    const folder = unlessMissing(cwd) ?? "/";
    await buildProgram(
      async (command, args, options) => present(await command.run(invocation(host, folder, terminal, args, options))),
      (program) =>
        program.exitOverride().configureOutput({
          writeOut: (text) => streams.stdout().write(text),
          outputError: () => {},
        }),
    ).parseAsync(argv, { from: "user" });
    return exit;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return EXIT.done;
    if (env.SLIPWAY_DEBUG && thrown instanceof Error) terminal.note(thrown.stack ?? "");
    const error = explain(thrown instanceof CommanderError ? usageError(thrown, argv) : thrown);
    if (json) printJson({ error });
    else
      terminal.note(
        `${terminal.paint("red", "error:")} ${error.message}\n${terminal.paint("cyan", "hint:")} ${error.hint}`,
      );
    return error.exit;
  }
}
