// One real Gitea for a whole test run. It starts when the first test asks for it.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findCondaProgram } from "../scripts/programs.mjs";
import { createSigningKey, publicKeyOf } from "./signing.ts";

/** The first one administers the server. */
const USERS = ["owner", "gate", "author", "reviewer"];
const NOBODY = 65534;

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

const configuration = (folder, port, sshPort, user) => `
RUN_USER = ${user}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
START_SSH_SERVER = true
BUILTIN_SSH_SERVER_USER = git
SSH_DOMAIN = 127.0.0.1
SSH_LISTEN_HOST = 127.0.0.1
SSH_PORT = ${sshPort}
SSH_SERVER_HOST_KEYS = ${folder}/host-key
OFFLINE_MODE = true
LFS_START_SERVER = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$16
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[repository.signing]
SIGNING_FORMAT = ssh
SIGNING_KEY = ${folder}/server-key.pub
SIGNING_NAME = Gitea
SIGNING_EMAIL = gitea@example.test
INITIAL_COMMIT = never
CRUD_ACTIONS = never
MERGES = approved
TRUSTED_SSH_KEYS = ${publicKeyOf(join(folder, "gate-key"))}
[queue]
TYPE = channel
[git.config]
core.fsync = none
[log]
MODE = file
LEVEL = Warn
`;

async function createAccounts(url, password) {
  async function post(user, path, body) {
    const headers = { authorization: `Basic ${btoa(`${user}:${password}`)}`, "content-type": "application/json" };
    const response = await fetch(`${url}/api/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`Gitea refused ${path}: ${await response.text()}`);
    return response.json();
  }
  const tokens = {};
  for (const username of USERS) {
    const account = { username, password, email: `${username}@example.test`, must_change_password: false };
    if (username !== USERS[0]) await post(USERS[0], "/admin/users", account);
    tokens[username] = (await post(username, `/users/${username}/tokens`, { name: "test", scopes: ["all"] })).sha1;
  }
  const scopes = ["write:repository", "write:issue", "read:user"];
  return { tokens, recipeToken: (await post("gate", "/users/gate/tokens", { name: "recipe", scopes })).sha1 };
}

async function start(folder, onStarted) {
  const installed = findCondaProgram("gitea");
  if (!installed) throw new Error("Gitea is not installed. Run `node scripts/set-up.mjs test`.");
  const isRoot = process.getuid() === 0;
  const program = isRoot ? join(folder, "gitea") : installed;
  const probes = [createServer(), createServer()];
  const [port, sshPort] = await Promise.all(probes.map(listen));
  const user = isRoot ? "nobody" : userInfo().username;
  const config = join(folder, "app.ini");
  // Only a browser can have a user's own key verified, so the server is told to trust one.
  const [serverKey, signingKey] = ["server-key", "gate-key"].map((name) => join(folder, name));
  for (const key of [serverKey, signingKey]) createSigningKey(key);
  writeFileSync(config, configuration(folder, port, sshPort, user));
  if (isRoot) {
    // Gitea refuses to run as root, and no other user may be able to reach root's copy.
    copyFileSync(realpathSync(installed), program);
    for (const path of [folder, config, serverKey]) chownSync(path, NOBODY, NOBODY);
  }
  const env = { PATH: process.env.PATH, HOME: folder, USER: user };
  const options = { cwd: folder, env, ...(isRoot && { uid: NOBODY, gid: NOBODY }) };
  const gitea = (...args) => execFileSync(program, ["--config", config, ...args], { ...options, stdio: "pipe" });
  // Gitea would spend seconds on an RSA key.
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", "host-key"], options);
  const password = randomBytes(12).toString("hex");
  gitea("migrate");
  const admin = [`--username=${USERS[0]}`, `--password=${password}`, `--email=${USERS[0]}@example.test`];
  gitea("admin", "user", "create", "--admin", "--must-change-password=false", ...admin);

  await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  // The shell ends Gitea by its process id when the pipe closes, so even a killed test run leaves none behind.
  const script = '"$0" --config "$1" web >web.log 2>&1 & read _; kill -9 $!; wait';
  onStarted(spawn("/bin/sh", ["-c", script, program, config], { ...options, stdio: ["pipe", "ignore", "ignore"] }));
  const url = `http://127.0.0.1:${port}`;
  for (const deadline = Date.now() + 90_000; !(await fetch(`${url}/api/v1/version`).catch(() => {}))?.ok; ) {
    if (Date.now() > deadline) throw new Error(`Gitea did not start:\n${readFileSync(join(folder, "web.log"))}`);
    await sleep(50);
  }
  return { url, signingKey, ...(await createAccounts(url, password)) };
}

export default async function offerGitea(project) {
  const folder = mkdtempSync(join(tmpdir(), "slipway-gitea-"));
  const key = `/${randomBytes(12).toString("hex")}`;
  let started: Promise<object>;
  let keeper: ReturnType<typeof spawn>;
  const desk = createServer(async (request, response) => {
    if (request.url !== key) return response.writeHead(404).end();
    started ??= start(folder, (child) => (keeper = child)).catch((error) => ({ error: error.message }));
    response.end(JSON.stringify(await started));
  });
  project.provide("giteaDesk", `http://127.0.0.1:${await listen(desk)}${key}`);
  return async () => {
    desk.close().closeAllConnections();
    await started;
    if (keeper?.exitCode === null) await Promise.all([once(keeper, "exit"), keeper.stdin.end()]);
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
