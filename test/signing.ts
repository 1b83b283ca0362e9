import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** Writes an SSH key with no passphrase, and gives its public half. */
export function createSigningKey(path) {
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "", "-f", path]);
  return publicKeyOf(path);
}

export const publicKeyOf = (path) => readFileSync(`${path}.pub`, "utf8").trim();

/** Git's own settings for signing. Nothing is signed unless it is asked for. */
export function useSigningKey(world, path) {
  world.git(world.root, "config", "--global", "gpg.format", "ssh");
  world.git(world.root, "config", "--global", "user.signingKey", path);
}
