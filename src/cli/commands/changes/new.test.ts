import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { get } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { sampleApp } from "../../../../test/apps.ts";
import { serve } from "../../../../test/server.ts";
import { openTerminal } from "../../../../test/terminal.ts";
import { createWorld, ENTRY } from "../../../../test/world.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";
import { runningServer } from "../../../store/processes/server.ts";

const soon = (read) => expect.poll(read, { timeout: 30_000 });
const refused = (code) => ({ exit: 2, error: { code } });

test("a sentence becomes a live app, on a server that stays until it is stopped", async () => {
  const world = createWorld();
  const [app, plan] = [join(world.root, "app"), join(world.root, "plan.json")];
  const tasks = [{ key: "t1", title: "Begin", kind: "implement", objective: "Write the app", dependsOn: [] }];
  world.write(app, sampleApp());
  world.write(world.root, { "plan.json": JSON.stringify({ title: "Guest book", tasks }) });
  world.settings(`[agent]\ncommand = ["cp", "-R", "${app}/.", "."]\nread = ["${app}"]
[model]\ncommand = ["cat", "${plan}"]\n`);
  const holder = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void holder.close());
  await once(holder, "listening");
  const make = (port) => world.json(world.root, "new", "A guest book for my flat", "--port", port);
  expect(await make(holder.address().port)).toMatchObject(refused("port_taken"));

  const { exit, stdout, stderr } = await world.run(world.root, ["new", "A guest book for my flat", "--port", 0]);
  expect([exit, stdout], stderr).toEqual([0, expect.stringMatching(/^http:\/\/guest-book\.localhost:\d+\n$/)]);
  expect(stderr).not.toContain("token");
  const { host, port } = new URL(stdout);
  const [page] = await once(get({ host: "127.0.0.1", port, headers: { host }, agent: false }), "response");
  expect(await text(page)).toContain("<h1>Guest book</h1>");

  world.write(world.root, { "plan.json": "No." });
  expect(await make(0)).toMatchObject({
    exit: 1,
    data: { state: "failed", project: { name: "Guest book 2" }, url: `http://guest-book-2.localhost:${port}` },
  });
  expect((await world.ok(world.root, "stop")).server).toBe(`http://127.0.0.1:${port}`);
  expect(runningServer(world.host())).toBeUndefined();
});

test("a server in a terminal takes the place of one in the background, and no stop ends it", async () => {
  const world = createWorld();
  const background = await serve(world, { args: ["--until-stop"] });
  const ended = once(background.child, "exit");
  const { url } = await serve(world, { args: ["--port", background.port] });
  expect([url, await ended]).toEqual([background.url, [0, null]]);
  expect((await world.ok(world.root, "stop")).server).toBeNull();
  expect(runningServer(world.host())).toMatchObject({ url });
});

test("presets are offered in a terminal only, and nothing is made while a part is missing", async () => {
  const world = createWorld();
  // The only agent on this PATH is a script that records being run.
  const bin = join(world.root, "bin");
  world.write(bin, { gemini: `#!/bin/sh\n: > '${bin}/ran'\n` });
  chmodSync(join(bin, "gemini"), 0o755);
  for (const name of ["git", "rm", "sleep"]) symlinkSync(findProgram(name, process.env.PATH), join(bin, name));
  world.env.PATH = bin;
  const [file, before] = [join(world.home, "config.toml"), "\uFEFF# Mine\r\n[runs]\r\nmax = 1"];
  world.settings(before);
  chmodSync(file, 0o640);
  const make = () => world.json(world.root, "new", "A shop", "--port", 0);
  expect(await make()).toMatchObject(refused("no_agent"));

  const command = `'${process.execPath}' '${ENTRY}' new 'A shop' --port 0; echo "exit $?"; sleep 600`;
  const { type, screen } = openTerminal(world, world.root, command, { ...world.env, SHELL: "/bin/sh" });
  await soon(screen).toMatch(/2 {2}codex \(not installed\)\n {2}3 {2}gemini\n.*Number or name/s);
  type("2");
  await soon(screen).toContain("codex is not on PATH");
  type("Gemini");
  await soon(screen).toMatch(/The sandbox does not work.*exit 2/s);
  expect(readFileSync(file, "utf8")).toBe(`${before}\r\n\r\n[agent]\r\npreset = "gemini"\r\n`);
  expect(statSync(file).mode & 0o777).toBe(0o640);
  const { checks } = (await world.json(world.root, "doctor")).data;
  expect(checks.filter(({ message }) => message.includes("Gemini")).map(({ name }) => name)).toEqual([
    "agent",
    "model",
  ]);

  const open = '[runs]\nexecutor = "open"\n[agent]\n';
  for (const [settings, code] of [
    ['preset = "codex"', "agent_missing"],
    ['command = ["./agent.sh"]', "agent_missing"],
    ['command = ["git"]', "no_model"],
    ['command = ["git"]\n[model]\ncommand = ["absent"]', "agent_missing"],
    ['preset = "gemini"', "no_browser"],
  ]) {
    world.settings(open + settings);
    expect(await make()).toMatchObject(refused(code));
  }
  expect([join(bin, "ran"), join(world.home, "slipway.db")].filter(existsSync)).toEqual([]);
});
