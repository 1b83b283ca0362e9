import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { findProgram } from "../src/host/processes/subprocess.ts";

/** A real terminal, in a tmux server of the test's own. */
export function openTerminal(world, cwd, command, env = world.env) {
  const program = findProgram("tmux", process.env.PATH) ?? "tmux";
  const tmux = (...args) =>
    execFileSync(program, ["-f", "/dev/null", "-S", join(world.root, "tmux"), ...args], { env, cwd, encoding: "utf8" });
  tmux("new-session", "-d", "-x", "200", command);
  onTestFinished(() => void tmux("kill-server"));
  return {
    type: (line) => tmux("send-keys", "-l", `${line}\r`),
    screen: () => tmux("capture-pane", "-p", "-e"),
  };
}
