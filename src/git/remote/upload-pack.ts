// The reading half of git's smart HTTP. Nothing here can write to a repository.

import { PassThrough, pipeline, type Readable } from "node:stream";
import { logIgnored } from "../../host/debug.ts";
import type { Git } from "../git.ts";

const SERVICE_LINE = "001e# service=git-upload-pack\n0000";

/** Answers what a client `asks`, or with none lists the refs. Destroying the answer ends git. */
export function uploadPack(git: Git, protocol: string | undefined, asks?: Readable): Readable {
  const version = /\bversion=[12]\b/.exec(protocol ?? "")?.[0];
  const flags = ["--strict", "--stateless-rpc", ...(asks ? [] : ["--advertise-refs"])];
  const child = git.stream(["upload-pack", ...flags, "."], { GIT_PROTOCOL: version });
  const answer = new PassThrough();
  if (!asks && version !== "version=2") answer.write(SERVICE_LINE);
  child.on("error", (error) => answer.destroy(error));
  // Git reports a request that breaks off, and the client an answer that does.
  if (asks) pipeline(asks, child.stdin, (error) => error && logIgnored("a fetch's request broke off", error));
  else child.stdin.destroy();
  return pipeline(child.stdout, answer, (error) => error && child.kill());
}
