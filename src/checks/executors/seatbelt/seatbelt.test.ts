import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { expect, test } from "vitest";
import { executorContract } from "../../../../test/executor-contract.ts";
import { releasable, routed, worker } from "../../../../test/live-apps.ts";
import { openStage } from "../../../../test/stage.ts";
import { createTrials } from "../../../../test/trials.ts";
import { createWorld } from "../../../../test/world.ts";
import { examineSandbox } from "../../../doctor/host-findings.ts";
import { loadSettings } from "../../../settings/settings.ts";
import { requireRuntimePrograms, runtimeConfinement, usesSandboxRuntime } from "./host.ts";
import { requestFor } from "./wrap.ts";

const confinement = "sandbox-runtime on bubblewrap";
executorContract({ name: "sandbox", confinement, settings: { sandbox: { runtime: true } } });

test("a workspace keeps its fixed files, grants and toolchains are read-only, and other repositories are their own", async () => {
  const world = createWorld();
  const at = (path) => join(world.env.HOME, path);
  world.settings('[sandbox]\nruntime = true\nread = ["~/granted"]');
  world.write(world.env.HOME, {
    "granted/a": "a\n",
    "tools/v1/bin/tool": "#!/bin/sh\necho tool\n",
    "tools/v1/key": "",
  });
  chmodSync(at("tools/v1/bin/tool"), 0o755);
  symlinkSync("v1", at("tools/current"));
  const [shop, library] = [world.repository(), world.repository("library")];
  world.git(shop.path, "-c", "protocol.file.allow=always", "submodule", "add", library.canonical, "deep/library");
  world.commit(shop.path, { "kept.txt": "kept\n" });
  const env = { PATH: `${at("tools/current/bin")}:${world.env.PATH}` };
  const { run, stage } = await openStage(world, shop, { env, kind: "workspace", fields: { readOnly: ["README.md"] } });
  const refused = ["echo x > README.md", "rm README.md", "touch deep/library/.git", "mv deep aside"];
  const { output } = await run(`tool; cat ${at("granted/a")}; ls ${at("tools/v1")}
    for s in "${refused.join('" "')}" "touch ${at("granted/b")}"; do sh -c "$s" 2>/dev/null && echo "$s"; done
    git config core.hooksPath .husky && touch .bashrc && git -C deep status -s
    git init -q inner && touch inner/own && git -C inner status -s
    cd "$TMPDIR" && git init -q && touch apart && git status -s; test \${#TMPDIR} -lt 30 && echo short`);
  expect(output).toBe("tool\na\nbin\n?? ../.bashrc\n?? own\n?? apart\nshort\n");
  expect(readFileSync(join(shop.path, ".git/config"), "utf8")).not.toContain("husky");
  expect(existsSync(join(stage.folder, ".gitconfig"))).toBe(false);
});

test("no two candidates share a path, which a process that outlived its step could write to", async () => {
  const { shell, places } = await createTrials({}, "[sandbox]\nruntime = true");
  expect(await shell("pwd")).not.toBe(await shell("pwd"));
  expect(places()).toEqual([]);
});

test("doctor tries it, and a live app runs under it", async () => {
  const world = createWorld();
  world.settings("[sandbox]\nruntime = true");
  const host = world.host();
  expect(await examineSandbox(host, await loadSettings(host))).toMatchObject({ message: `works (${confinement})` });
  expect(() => requireRuntimePrograms(world.root)).toThrow("needs bubblewrap and socat and ripgrep");
  const { release, processes } = await releasable(world, "shop");
  release(worker('return new Response("confined");'));
  const { visit } = await routed(world);
  expect(await visit("shop")).toMatchObject({ status: 200, text: "confined" });
  const [{ pid }] = await processes();
  expect(existsSync(`/proc/${pid}/root/usr`)).toBe(true);
  expect(existsSync(`/proc/${pid}/root${world.home}/config.toml`)).toBe(false);
});

test("the profile for macOS denies by default, and what Seatbelt cannot keep is named or refused", async () => {
  const world = createWorld();
  const [home, tools] = [world.env.HOME, join(world.root, "tools")];
  const place = join(home, "state/place");
  world.write(world.root, { "tools/bin/g[": "", "tools/npmrc": "" });
  mkdirSync(place, { recursive: true });
  symlinkSync("tools", join(world.root, "link"));
  const request = (changes) => {
    const access = { shown: [join(world.root, "link/bin/g["), tools], hidden: [home, join(tools, "npmrc")] };
    const rest = { writable: [place], fixed: [join(place, ".git")], sockets: [], network: false, loopback: false };
    return requestFor(world.host(), { ...access, ...rest, path: "", ...changes }, ":", "darwin").config;
  };
  const { filesystem, network } = request();
  const profile = wrapCommandWithSandboxMacOS({
    command: ":",
    needsNetworkRestriction: network.allowedDomains !== undefined,
    ...network,
    readConfig: { denyOnly: filesystem.denyRead, allowWithinDeny: filesystem.allowRead },
    writeConfig: { allowOnly: filesystem.allowWrite, denyWithinAllow: filesystem.denyWrite },
  });
  const rules = (start) =>
    [...profile.matchAll(/^\((\w+ [^\n(]+)\n((?: {2}.*\n)+)/gm)]
      .filter(([, head]) => head === start)
      .map(([, , body]) => [...body.matchAll(/\((?:subpath|literal) "(?!\/dev\/)(.*?)"/g)].map(([, path]) => path));
  expect(rules("deny file-read*")).toEqual([["/", join(tools, "npmrc")], [join(tools, "npmrc")]]);
  expect(rules("allow file-read*")).toEqual([[tools, place, join(world.root, "link")]]);
  expect(rules("allow file-write*")).toEqual([[place]]);
  expect(rules("deny file-write*")[0]).toEqual(expect.arrayContaining([join(place, ".git"), "/private/tmp/claude"]));
  expect(rules("deny file-write-unlink file-write-create").at(-1)).toContain(place);
  expect(profile).not.toContain("(allow network");
  expect(() => request({ shown: [world.root] })).toThrow(`hide ${home} inside it`);
  expect(() => request({ writable: [`${place}[1]`] })).toThrow("as a pattern");

  const settings = await loadSettings(world.host());
  expect(["darwin", "linux"].map((platform) => usesSandboxRuntime(settings, platform))).toEqual([true, false]);
  expect(runtimeConfinement(settings, "darwin")).toMatch(/^Seatbelt: no loopback, detached processes outlive/);
  expect(runtimeConfinement({ sandbox: { host_loopback: true } }, "darwin")).toContain("the host's loopback");
});
