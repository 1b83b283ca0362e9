import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { executorContract } from "../../../../test/executor-contract.ts";
import { openStage } from "../../../../test/stage.ts";
import { createWorld } from "../../../../test/world.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";

executorContract({ name: "sandbox", confinement: "bubblewrap" });

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** A script that prints those of the paths that exist. */
const existing = (paths) => `ls -d ${paths.join(" ")} 2>/dev/null`;

test("toolchains under the home work, and what lies beside them stays unseen", async () => {
  const world = createWorld();
  const at = (path) => join(world.env.HOME, path);
  const programs = {
    ".nvm/versions/node/v1/lib/node_modules/tool/cli": "echo nvm",
    ".pyenv/shims/snake": '"$PYENV_ROOT/versions/$(cat "$PYENV_ROOT/version")/bin/snake"',
    ".pyenv/versions/3/bin/snake": "echo pyenv",
    ".cargo/bin/rustup": 'mkdir -p "$RUSTUP_HOME/update-hashes" && cat "$RUSTUP_HOME/toolchains/stable/name"',
    ".local/share/pipx/venvs/lint/bin/lint": `cat ${at(".local/share/pipx/venvs/lint/lib/name")}`,
    "bin/mine": "echo mine",
  };
  const secrets = [".cargo/credentials.toml", ".local/share/keys/a", ".nvm/.npmrc", ".pyenv/.git/config", "lib/a"];
  world.write(world.env.HOME, {
    ...Object.fromEntries(Object.entries(programs).map(([path, script]) => [path, `#!/bin/sh\n${script}\n`])),
    ...Object.fromEntries(secrets.map((path) => [path, "unseen"])),
    ".pyenv/version": "3",
    ".rustup/update-hashes/stable": "",
    ".rustup/toolchains/stable/name": "rustup\n",
    ".local/share/pipx/venvs/lint/lib/name": "pipx\n",
  });
  for (const path of Object.keys(programs)) chmodSync(at(path), 0o755);
  link("../lib/node_modules/tool/cli", at(".nvm/versions/node/v1/bin/tool"));
  link("versions/node/v1", at(".nvm/current"));
  link(at(".local/share/pipx/venvs/lint/bin/lint"), at(".local/bin/lint"));
  link(at(".cargo/credentials.toml"), at(".local/bin/not-a-program"));
  const folders = [".nvm/current/bin", ".pyenv/shims", ".cargo/bin", ".local/bin", "bin", "."].map(at);
  const { run } = await openStage(world, world.repository(), { env: { PATH: [...folders, world.env.PATH].join(":") } });
  expect((await run("tool; snake; rustup; lint; mine")).output).toBe("nvm\npyenv\nrustup\npipx\nmine\n");
  expect((await run(existing([...secrets, ".gitconfig"].map(at)))).output).toBe("");
  expect((await run(`touch ${at("bin/new")}`)).output).toContain("Read-only");
  expect((await run("id -un; id -u; pwd")).output).toBe("slipway\n1000\n/slipway/place\n");
});

test("a grant is read-only, changes the digest, and does not uncover the home, the state or the rig", async () => {
  const world = createWorld();
  const shop = world.repository();
  const plain = (await openStage(world, shop)).executor;
  world.write(world.root, { shown: "a\n", "user/.cache/tool/data": "b\n" });
  world.settings(`[sandbox]\nread = ["${world.root}", "~/.cache/tool", "~/missing"]`);
  const { run, executor } = await openStage(world, shop);
  expect((await run(`cd ${world.root}; cat shown user/.cache/tool/data`)).output).toBe("a\nb\n");
  const hidden = ["user/.gitconfig", "slipway/config.toml", "shop/.git", "acme/shop.git/HEAD"];
  expect((await run(existing(hidden.map((path) => join(world.root, path))))).output).toBe("");
  expect((await run(`touch ${world.root}/shown`)).output).toContain("Read-only");
  expect([plain.sealed, executor.sealed, executor.grants === plain.grants]).toEqual([true, false, false]);
  world.settings('[sandbox]\nread = ["/"]');
  await expect(openStage(world, shop)).rejects.toMatchObject({ code: "bad_settings" });
});

test("certificates come with the network only", async () => {
  const world = createWorld();
  world.write(world.env.HOME, { "ca.pem": "authority\n" });
  const file = join(world.env.HOME, "ca.pem");
  const { run } = await openStage(world, world.repository(), { env: { SSL_CERT_FILE: file } });
  expect((await run('cat "$SSL_CERT_FILE"', { network: true })).output).toBe("authority\n");
  expect((await run(existing([file, "/etc/resolv.conf"]))).output).toBe("");
  expect((await run('cat "$SSL_CERT_FILE"', { network: ["a.test"] })).output).toBe("authority\n");
});

test("an overlay puts the place over the lower folders, and keeps every write for the next step", async () => {
  const world = createWorld();
  const cache = join(world.root, "a:b, c");
  world.write(cache, { "deps/a": "cached\n", "README.md": "stale\n" });
  const shop = world.repository();
  const { run, stage, executor } = await openStage(world, shop, { lower: [cache] });
  expect((await run("cat README.md deps/a; echo new > README.md; rm -r deps; mkdir deps")).output).toBe(
    "shop\ncached\n",
  );
  expect((await run("cat README.md; ls deps; git status -s")).output).toBe("new\n M README.md\n");
  expect(world.git(stage.folder, "status", "-s")).toBe("");
  expect(existsSync(join(cache, "deps/a"))).toBe(true);
  world.settings("[sandbox]\noverlay = false");
  expect([executor.overlays, (await openStage(world, shop)).executor.overlays]).toEqual([true, false]);
});

test("a workspace keeps its path, and what a step writes to its git config is thrown away", async () => {
  const world = createWorld();
  const shop = world.repository();
  const { run, stage } = await openStage(world, shop, { kind: "workspace" });
  const script = `git config core.hooksPath .husky/_ && touch made && pwd && ls ${world.home}/*`;
  expect((await run(script)).output).toBe(`${stage.folder}\nfolder\n`);
  expect(existsSync(join(stage.folder, "made"))).toBe(true);
  expect(readFileSync(join(shop.path, ".git/config"), "utf8")).not.toContain("husky");
  expect((await run("echo x > .git")).status).toBeGreaterThan(0);
});

test.each([["--depth=1"], ["--shared"]])("git works in a rig that was cloned with %s", async (flag) => {
  const world = createWorld();
  const shop = world.repository();
  shop.push({ second: "2" });
  rmSync(shop.path, { recursive: true });
  world.git(world.root, "clone", "-q", flag, `${flag === "--shared" ? "" : "file://"}${shop.canonical}`, shop.path);
  const { run } = await openStage(world, shop);
  expect((await run("git log --format=%H main; git diff origin/main")).output).toBe(
    `${world.git(shop.path, "log", "--format=%H")}\n`,
  );
});

test("LFS files and submodules do not look modified, in a SHA-256 repository too", async () => {
  const world = createWorld();
  world.env.GIT_DEFAULT_HASH = "sha256";
  const [shop, library] = [world.repository(), world.repository("library")];
  const submodule = (folder, ...args) => world.git(folder, "-c", "protocol.file.allow=always", "submodule", ...args);
  world.git(shop.path, "lfs", "install", "--local", "--skip-repo");
  submodule(shop.path, "add", library.canonical, "library");
  world.commit(shop.path, { ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "large\n" });
  const { run, stage } = await openStage(world, shop);
  submodule(stage.folder, "update", "--init");
  utimesSync(join(stage.folder, "a.bin"), 1, 1);
  expect(stage.head).toHaveLength(64);
  expect((await run("cat a.bin library/README.md; git status -s; git diff")).output).toBe("large\nlibrary\n");
});

test("without bubblewrap on the recorded PATH the run is refused", async () => {
  const world = createWorld();
  link(findProgram("git", world.env.PATH), join(world.root, "bin/git"));
  await expect(openStage(world, world.repository(), { env: { PATH: join(world.root, "bin") } })).rejects.toMatchObject({
    code: "no_sandbox",
    exit: 4,
    hint: expect.stringContaining("slipway doctor"),
  });
});
