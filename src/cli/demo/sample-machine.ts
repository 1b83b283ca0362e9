// A temporary folder with its own user home and Slipway home, where the demo runs the installed command.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { Git } from "../../git/git.ts";
import { EXIT, type ExitCode, fault, type SlipwayError } from "../../host/errors.ts";
import { makeFolder, realPath } from "../../host/files/files.ts";
import type { Environment, Host } from "../../host/host.ts";
import { type ProgramResult, runProgram } from "../../host/processes/subprocess.ts";
import { shellWord } from "../../host/values/text.ts";
import type { Terminal } from "../terminal.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const LOOK_MS = 250;

export const surprise = (what: string): SlipwayError =>
  fault("demo_failed", `The demo did not go as it should: ${what}`, "Run `slipway doctor`, then try again.");

export class SampleMachine {
  readonly root = realPath(mkdtempSync(join(tmpdir(), "slipway-demo-")));
  /** The pretend user's own clone. */
  readonly client = makeFolder(join(this.root, "shop"));
  readonly home = join(this.root, "home");
  readonly #servers: ChildProcess[] = [];
  readonly #env: Environment;
  readonly #running: Promise<unknown>[] = [];
  #chapters = 0;
  signal: NodeJS.Signals | undefined;

  constructor(
    private readonly host: Host,
    private readonly terminal: Terminal,
    private readonly print: (text: string) => void,
  ) {
    const home = makeFolder(join(this.root, "user"));
    writeFileSync(join(home, ".gitconfig"), "[user]\nname = Slipway demo\nemail = demo@example.test\n");
    const path = (host.env.PATH ?? "").split(delimiter).filter((folder) => !folder.includes("node_modules"));
    this.#env = {
      PATH: path.join(delimiter),
      HOME: home,
      SLIPWAY_HOME: this.home,
      GIT_CONFIG_NOSYSTEM: "1",
    };
  }

  git(cwd: string): Git {
    return new Git(this.#env, { cwd });
  }

  chapter(title: string, text: string): void {
    this.#chapters += 1;
    this.print(`\n${this.terminal.paint("bold", `${this.#chapters}. ${title}`)}\n${text}\n\n`);
  }

  say(text: string): void {
    this.print(`${text}\n`);
  }

  /** Shows a command with what it printed. */
  transcript(command: string, output: string): void {
    const lines = output.replaceAll(this.root, "…").split("\n").filter(Boolean);
    this.print([this.terminal.paint("cyan", `  $ ${command}`), ...lines.map((line) => `    ${line}`)].join("\n"));
  }

  #spawn(args: readonly string[]): Promise<ProgramResult> {
    return runProgram(process.execPath, [this.host.installation.entry, ...args], { env: this.#env, cwd: this.client });
  }

  async attempt(args: readonly string[]): Promise<ProgramResult> {
    if (this.signal) throw surprise("it was interrupted.");
    const result = this.#spawn(args);
    this.#running.push(result);
    return result;
  }

  async #expect(args: readonly string[], exit: ExitCode): Promise<ProgramResult> {
    const result = await this.attempt(args);
    if (result.status === exit) return result;
    throw surprise(
      `\`slipway ${args.join(" ")}\` exited ${result.status}, not ${exit}.\n${result.stdout}${result.stderr}`,
    );
  }

  /** Runs a command, requires its exit status, and shows its answer: its progress too when it gave none. */
  async show(args: readonly string[], exit: ExitCode = EXIT.done): Promise<void> {
    const { stdout, stderr } = await this.#expect(args, exit);
    this.transcript(`slipway ${args.map(shellWord).join(" ")}`, stdout || stderr);
  }

  /** The `data` of a command, unseen. */
  async ask<Data>(args: readonly string[], exit: ExitCode = EXIT.done): Promise<Data> {
    return JSON.parse((await this.#expect(["--json", ...args], exit)).stdout).data;
  }

  /** Starts a command that runs until the machine is removed, and gives its first line. */
  async keepRunning(args: readonly string[], more: Environment): Promise<string> {
    const words = [this.host.installation.entry, ...args];
    const child = spawn(process.execPath, words, {
      env: { ...this.#env, ...more },
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.#servers.push(child);
    this.#running.push(once(child, "exit"));
    for await (const line of createInterface({ input: child.stdout })) return line;
    throw surprise(`\`slipway ${args.join(" ")}\` ended at once.`);
  }

  /** Looks again and again, until there is something to see. */
  async until<T>(look: () => Promise<T | undefined>): Promise<T> {
    for (; !this.signal; await sleep(LOOK_MS)) {
      const found = await look();
      if (found !== undefined) return found;
    }
    throw surprise("it was interrupted.");
  }

  async remove(): Promise<void> {
    for (const server of this.#servers) server.kill();
    await Promise.allSettled(this.#running);
    // Another Ctrl-C ends `stop` too, and the runner must not outlive its home.
    for (let tries = 0; tries < 5 && (await this.#spawn(["stop"])).status === null; tries++);
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Removes the machine however `body` ends. A signal takes effect after that. */
export async function onSampleMachine<T>(
  host: Host,
  terminal: Terminal,
  print: (text: string) => void,
  body: (machine: SampleMachine) => Promise<T>,
): Promise<T> {
  const interrupt = (signal: NodeJS.Signals): void => {
    machine.signal = signal;
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  const machine = new SampleMachine(host, terminal, print);
  try {
    return await body(machine);
  } finally {
    await machine.remove();
    for (const signal of SIGNALS) process.off(signal, interrupt);
    if (machine.signal) process.kill(process.pid, machine.signal);
  }
}
