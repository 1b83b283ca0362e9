// Starting git costs about 5 ms, and a question to one that is running a tenth of that.
import type { Socket } from "node:net";
import { ignore } from "../../host/debug.ts";
import type { Git } from "../git.ts";

/** Git is told to end once nobody has asked for this long, so it never holds an old view of the packs. */
const IDLE_MS = 250;

export interface Reply {
  readonly line: string;
  readonly body: Buffer;
}

/** Answers `undefined` when git has ended instead. */
type Ask = (question: string, sizeOfBody?: (line: string) => number) => Promise<Reply | undefined>;

interface Waiting {
  readonly sizeOfBody: (line: string) => number;
  readonly resolve: (reply: Reply | undefined) => void;
}

function converse(git: Git, args: readonly string[], onEnd: () => void): Ask {
  // Away from the work tree, which may be moved or removed while this git lingers.
  const { location } = git;
  const child = git.at("gitDir" in location ? { gitDir: location.gitDir } : location).stream(args, { GIT_FLUSH: "1" });
  const waiting: Waiting[] = [];
  let [unread, size, needed] = [[] as Buffer[], 0, 0];
  let hasEnded = false;

  function end(): void {
    if (hasEnded) return;
    hasEnded = true;
    onEnd();
    child.stdin?.end();
    for (const { resolve } of waiting.splice(0)) resolve(undefined);
  }

  const idle = setTimeout(() => waiting.length === 0 && end(), IDLE_MS).unref();
  const output = child.stdout as Socket | undefined;

  function receive(chunk: Buffer): void {
    unread.push(chunk);
    size += chunk.length;
    if (size < needed) return;
    let bytes = Buffer.concat(unread);
    needed = 0;
    for (let start = bytes.indexOf("\n") + 1; start > 0 && waiting[0]; start = bytes.indexOf("\n") + 1) {
      const line = bytes.toString("utf8", 0, start - 1);
      const stop = start + waiting[0].sizeOfBody(line);
      if (stop > bytes.length) {
        needed = stop;
        break;
      }
      waiting.shift()?.resolve({ line, body: bytes.subarray(start, stop) });
      bytes = bytes.subarray(stop);
    }
    [unread, size] = [[bytes], bytes.length];
    if (waiting.length > 0) return;
    output?.unref();
    idle.refresh();
  }

  child.on("error", end).unref();
  child.stdin?.on("error", ignore("git has ended, which its output shows"));
  output?.on("data", receive).on("close", end);
  return (question, sizeOfBody = () => 0) =>
    new Promise((resolve) => {
      waiting.push({ sizeOfBody, resolve });
      output?.ref();
      child.stdin?.write(`${question}\n`);
    });
}

/** One running `git <args>` for each `Git`, which answers a line with a line, in order. It keeps no process alive. */
export function conversation(args: readonly string[]): (git: Git) => Ask {
  const open = new WeakMap<Git, Ask>();
  return (git) => {
    const ask = open.get(git) ?? converse(git, args, () => open.delete(git));
    open.set(git, ask);
    return ask;
  };
}
