import { CommanderError } from "commander";
import { startDebugLog } from "../host/debug.ts";
import { EXIT, explain, refusal, SlipwayError } from "../host/errors.ts";
import { unlessMissing } from "../host/files/files.ts";
import { createHost, type Environment, type Host } from "../host/host.ts";
import { oneLine } from "../host/values/text.ts";
import { contextAt } from "../operations/context.ts";
import { errorNamingRig, namingRig } from "../rigs/naming-rig.ts";
import type { Answer, Command } from "./command.ts";
import { buildProgram } from "./program.ts";
import { createTerminal, type Streams } from "./terminal.ts";

export interface CliProcess {
  readonly argv: string[];
  readonly env: Environment;
  readonly entry: string;
  readonly cwd: () => string;
  readonly streams: Streams;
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

/** Commander drops `--`, but keeps every word after it. */
function countBeforeDashes(argv: readonly string[], args: readonly string[]): number | undefined {
  const at = argv.indexOf("--", Math.max(0, argv.length - args.length - 1));
  return at < 0 ? undefined : args.length - (argv.length - at - 1);
}

export async function runCli({ argv, env, entry, cwd, streams }: CliProcess): Promise<number> {
  const terminal = createTerminal(streams, env);
  const json = (argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv).includes("--json");
  // `JSON.stringify` leaves some control characters as they are. Spelled out, they parse to the same text.
  const printJson = (body: object): void => void streams.stdout().write(`${oneLine(JSON.stringify(body))}\n`);
  const warn = (message: string): void => terminal.note(`${terminal.paint("yellow", "warning:")} ${message}`);
  const stackTracer = async () => (await import("../host/source-lines.ts")).sourceLines(entry);
  let exit: number = EXIT.done;
  let isLogged = false;
  let rigName: string | undefined;
  const forAnyFolder = (hint: string): string => (rigName === undefined ? hint : namingRig(hint, rigName));

  function present(answer: Answer | undefined): void {
    if (!answer) return;
    exit = answer.exit ?? EXIT.done;
    if (json) printJson({ data: answer.data });
    else if (answer.text?.length) terminal.answer(answer.text);
    if (answer.hint && !json) terminal.note(terminal.paint("dim", forAnyFolder(answer.hint)));
  }

  async function dispatch(host: Host, command: Command, args: string[], options: { rig?: string }): Promise<void> {
    isLogged = command.background === true;
    // The current directory may have been deleted; commands that name their rig still work.
    const context = contextAt(host, unlessMissing(cwd) ?? "/", options.rig, ({ name }) => {
      rigName = name;
    });
    if (command.binds) {
      // Loading blocks the process, so git must have started by then. A failure reaches the command when it binds.
      context.bind().catch(() => {});
      await new Promise(setImmediate);
    }
    const { run } = await command.load();
    present(
      await run({ ...context, terminal, args, beforeDashes: countBeforeDashes(argv, args), options: options as never }),
    );
  }

  const trace = env.SLIPWAY_DEBUG ? await stackTracer() : undefined;
  if (trace) startDebugLog((line) => terminal.note(trace(line)));
  try {
    const host = createHost({ env, entry, warn });
    await buildProgram(
      (command, args, options) => dispatch(host, command, args, options),
      (program) =>
        program.exitOverride().configureOutput({
          writeOut: (text) => streams.stdout().write(text),
          outputError: () => {},
        }),
    ).parseAsync(argv, { from: "user" });
    return exit;
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return EXIT.done;
    const isCrash = !(thrown instanceof SlipwayError);
    if (thrown instanceof Error && (trace || (isLogged && isCrash)))
      terminal.note((trace ?? (await stackTracer()))(thrown.stack ?? ""));
    const error = errorNamingRig(
      explain(thrown instanceof CommanderError ? usageError(thrown, argv) : thrown),
      rigName,
    );
    if (json) printJson({ error });
    else
      terminal.note(
        `${terminal.paint("red", "error:")} ${error.message}\n${terminal.paint("cyan", "hint:")} ${error.hint}`,
      );
    return error.exit;
  }
}
