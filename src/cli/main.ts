// The entry point: the only code that reads the process's environment, folder and streams.
import { writeSync } from "node:fs";
import { version } from "../../package.json";

async function main(argv: string[]): Promise<void> {
  if (argv.length === 1 && argv[0] === "--version") {
    writeSync(1, `${version}\n`);
    return;
  }
  if (argv[0] === "app-check") {
    const { runAppCheck } = await import("./app-check.ts");
    const say = (line: string): void => void process.stderr.write(`${line}\n`);
    process.exitCode = await runAppCheck({ args: argv.slice(1), env: process.env, cwd: process.cwd(), say });
    return;
  }
  if (argv[0] === "sandbox-runtime") {
    const { serveSandboxRuntime } = await import("../checks/executors/seatbelt/process.ts");
    return serveSandboxRuntime(process.stdin, process.stdout);
  }
  if (argv[0] === "demo-script") {
    const { runScript } = await import("./demo/tour/script.ts");
    const { env, stdin, stdout, stderr } = process;
    process.exitCode = await runScript({ env, cwd: process.cwd(), stdin, stdout, stderr });
    return;
  }
  // A reader that has seen enough, such as `head`, is not an error.
  const quiet = (stream: NodeJS.WriteStream): NodeJS.WriteStream =>
    stream.listenerCount("error") > 0 ? stream : stream.on("error", () => {});
  const { runCli } = await import("./run.ts");
  process.exitCode = await runCli({
    argv,
    env: process.env,
    entry: __filename,
    cwd: () => process.cwd(),
    streams: { stdin: () => process.stdin, stdout: () => quiet(process.stdout), stderr: () => quiet(process.stderr) },
  });
}

// As Node would report it, but with source files in place of chunks.
process.once("uncaughtException", (error) => {
  void import("../host/source-lines.ts")
    .then(({ sourceLines }) => writeSync(2, `${sourceLines(__filename)(error?.stack ?? String(error))}\n`))
    .finally(() => process.exit(1));
});

void main(process.argv.slice(2));
