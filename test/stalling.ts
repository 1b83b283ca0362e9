// Ways to a canonical that a test can silence or slow down: a loopback HTTP server, and a stand-in for ssh.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import type { createWorld } from "./world.ts";

type World = ReturnType<typeof createWorld>;

/** `mute` never speaks. `fetch` stops within a pack. `push` never answers one, and `receipt` first lets it arrive. */
export type Trouble = "none" | "mute" | "fetch" | "push" | "receipt" | "slow";

export interface Line {
  readonly url: string;
  set(trouble: Trouble): void;
  /** How many connections have stalled, and how many of them are still open. */
  stalls(): { all: number; open: number };
}

export async function httpLine(world: World, name: string): Promise<Line> {
  let trouble: Trouble = "none";
  const stalls = { all: 0, open: 0 };
  const server = createServer(async (request, response) => {
    const stall = (): void => {
      stalls.all++;
      stalls.open++;
      response.on("close", () => stalls.open--);
    };
    const { pathname, search } = new URL(request.url ?? "", "http://localhost");
    const isPush = pathname.endsWith("/git-receive-pack");
    request.pause();
    if (trouble === "mute" || (trouble === "push" && isPush) || pathname.includes("/info/lfs/")) {
      request.resume();
      return stall();
    }
    const backend = spawn("git", ["-c", "http.receivepack=true", "http-backend"], {
      env: {
        ...world.env,
        GIT_PROJECT_ROOT: world.root,
        GIT_HTTP_EXPORT_ALL: "1",
        PATH_INFO: pathname,
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers["content-type"],
        HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
        GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
      },
    });
    request.pipe(backend.stdin.on("error", () => {}));
    const answer = Buffer.concat(await backend.stdout.toArray());
    const body = answer.subarray(answer.indexOf("\r\n\r\n") + 4);
    const pack = body.indexOf("PACK");
    response.setHeader("content-type", /content-type: (.*)/i.exec(answer.toString())?.[1] ?? "");
    if (trouble === "receipt" && isPush) return stall();
    if (pack < 0 || (trouble !== "fetch" && trouble !== "slow")) return void response.end(body);
    response.write(body.subarray(0, pack));
    if (trouble === "fetch") return stall();
    for (let at = pack; at < pack + 20; at++) await sleep(250, response.write(body.subarray(at, at + 1)));
    response.end(body.subarray(pack + 20));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/acme/${name}.git`,
    set: (next) => (trouble = next),
    stalls: () => ({ ...stalls }),
  };
}

/** It runs the remote's command on this machine. When it stalls, it and its child ignore SIGTERM. */
const SSH = `
here=$(dirname "$0")
for command; do :; done
trouble=$(cat "$here/trouble")
stall() { trap '' TERM; sleep 600 & echo $! >>"$here/stalls"; wait; }
# Passes on whole packets up to the one that starts a pack.
until_pack() {
  while size=$(dd bs=1 count=4 2>/dev/null) && [ -n "$size" ]; do
    printf %s "$size"
    [ $((0x$size)) -gt 4 ] || continue
    dd bs=1 count=$((0x$size - 4)) 2>/dev/null | tee "$here/packet.$$"
    if grep -q '^packfile$' "$here/packet.$$"; then "$@"; return; fi
  done
}
trickle() { for byte in $(seq 20); do dd bs=1 count=1 2>/dev/null; sleep 0.25; done; cat; }
case "$trouble $command" in
  "mute "* | "push git-receive-pack"*) stall ;;
  "fetch git-upload-pack"*) sh -c "$command" | until_pack stall ;;
  "slow git-upload-pack"*) sh -c "$command" | until_pack trickle ;;
  "receipt git-receive-pack"*) sh -c "$command"; stall ;;
  *) exec sh -c "$command" ;;
esac
`;

function isRunning(pid: string): boolean {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** The user's own ssh command, given by the variable or by git's config. */
export function sshLine(world: World, name: string, by: "GIT_SSH_COMMAND" | "core.sshCommand"): Line {
  const folder = join(world.root, "line");
  const set = (trouble: Trouble): void => world.write(folder, { trouble });
  const pids = (): string[] =>
    existsSync(join(folder, "stalls")) ? (readFileSync(join(folder, "stalls"), "utf8").match(/\d+/g) ?? []) : [];
  world.write(folder, { ssh: SSH, trouble: "none" });
  world.git(world.root, "config", "--global", "ssh.variant", "ssh");
  if (by === "core.sshCommand") world.git(world.root, "config", "--global", by, `sh ${folder}/ssh`);
  else Object.assign(world.env, { [by]: `sh ${folder}/ssh` });
  return {
    url: `ssh://git@localhost${world.root}/acme/${name}.git`,
    set,
    stalls: () => ({ all: pids().length, open: pids().filter(isRunning).length }),
  };
}
