import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTerminal } from "../../test/terminal.ts";
import { createWorld, ENTRY } from "../../test/world.ts";

test("a launched command has the streams, the signals and the exit status", async () => {
  const world = createWorld();
  world.settings("[workspaces]\nspares = 0\n");
  const shop = await world.rig("shop", { "sub/a": "" });
  const script = 'cat; echo "$PORT $SLIPWAY_PORT $SLIPWAY_ITEM $1"; pwd; exit 7';
  const options = { input: "\x1b[1mtyped\n", env: { PORT: "1" } };
  const started = await world.run(shop.path, ["start", "a b", "--", "sh", "-c", script, "sh", "--help"], options);
  const { path, port } = await world.ok(shop.path, "start", "a b");
  expect(started).toMatchObject({ exit: 7, stdout: `${options.input}${port} ${port} a b --help\n${path}\n` });
  expect(await world.json(join(path, "sub"), "exec", "--", "pwd")).toMatchObject({
    data: { exit: 0, results: [{ item: "a b" }] },
    stderr: `${path}/sub\n`,
  });

  async function signalled(signal, ...command) {
    const running = world.run(path, ["exec", "--", ...command]);
    await once(running.child.stdout, "data");
    running.child.kill(signal);
    return (await running).exit ?? running.child.signalCode;
  }
  expect(
    await signalled("SIGTERM", "sh", "-c", "trap 'exit 9' TERM; echo up; while [ -e README.md ]; do sleep 0.1; done"),
  ).toBe(9);
  expect(await signalled("SIGINT", "sh", "-c", "echo up; exec sleep 600")).toBe("SIGINT");

  // It ends at SIGUSR2, which Slipway passes on after any SIGINT of its own.
  const counter = `let count = 0;
    process.on("SIGINT", () => { count++; process.kill(process.ppid, "SIGUSR2"); });
    process.on("SIGUSR2", () => setImmediate(() => process.exit(40 + count)));
    process.stdin.on("data", (line) => console.log("read", String(line).trim(), process.stdin.isTTY, process.stdout.isTTY));`;
  world.write(path, { "counter.cjs": counter });
  const terminal = openTerminal(world, path, "bash --norc -i");
  terminal.type(`'${process.execPath}' '${ENTRY}' exec -- node counter.cjs; echo "status $?"`);
  terminal.type("hello");
  await expect.poll(terminal.screen).toContain("read hello true true");
  terminal.type("\x03");
  await expect.poll(terminal.screen).toMatch(/status \d/);
  expect(terminal.screen()).toContain("status 41");
});
