import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A login's real ssh agent, which becomes the world's. Every agent of a world holds the same made-up key. */
export async function sshAgent(world, name = "agent") {
  const [key, socket] = [join(world.root, "key"), join(world.root, `${name}.sock`)];
  if (!existsSync(key)) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const child = spawn("ssh-agent", ["-D", "-a", socket], { env: world.env, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => void child.kill());
  await once(child.stdout, "data");
  world.env.SSH_AUTH_SOCK = socket;
  execFileSync("ssh-add", ["-q", key], { env: world.env });
  async function end(signal) {
    child.kill(signal);
    await once(child, "exit");
  }
  return { publicKey: readFileSync(`${key}.pub`, "utf8"), end };
}
