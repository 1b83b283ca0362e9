// Tries the presets and `connect` with their makers' own programs. Those run only where there is no network but loopback.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PACKAGES = {
  "@anthropic-ai/claude-code": "2.1.358",
  "@openai/codex": "0.177.3",
  "@google/gemini-cli": "0.72.0",
  "opencode-ai": "1.19.5",
};
/** Their install scripts put the native program in place. */
const WITH_SCRIPTS = ["@anthropic-ai/claude-code", "opencode-ai"];

if (process.platform !== "linux") {
  console.error("These tests need Linux, to keep the agents off the network.");
  process.exit(1);
}

const project = fileURLToPath(new URL("..", import.meta.url));
const folder = join(project, ".agent-programs");
const home = mkdtempSync(join(tmpdir(), "slipway-empty-home-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));

function run(cwd, [program, ...args], env = process.env) {
  const { status, error } = spawnSync(program, args, { cwd, env, stdio: "inherit" });
  if (error) console.error(`${program} did not start: ${error.message}. Run \`npm test\` once to set this machine up.`);
  if (status !== 0) process.exit(status ?? 1);
}

const offline = (cwd, command) =>
  run(cwd, ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--", ...command], {
    PATH: process.env.PATH,
    HOME: home,
  });

mkdirSync(folder, { recursive: true });
writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, dependencies: PACKAGES }));
run(folder, ["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]);
for (const name of WITH_SCRIPTS) offline(join(folder, "node_modules", name), ["npm", "run", "-s", "postinstall"]);
const vitest = [process.execPath, "node_modules/vitest/vitest.mjs", "run", "--config", "test/agents/vitest.config.ts"];
offline(project, [...vitest, ...process.argv.slice(2)]);
