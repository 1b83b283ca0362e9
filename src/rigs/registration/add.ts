import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { expandShorthand, readConfig } from "../../git/config.ts";
import { Git } from "../../git/git.ts";
import { refusal } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { addressOf, isUrl } from "../address.ts";
import { type AddOptions, addPath } from "./add-path.ts";
import { addUrl } from "./add-url.ts";
import { type Registration, registerOnce } from "./register.ts";

async function addSource(host: Host, source: string, cwd: string, options: AddOptions): Promise<Registration> {
  const usage = (message: string): Error => refusal("usage", message, "Run `slipway rig add --help`.");
  if (source === "") throw usage("The path or URL is empty.");
  if (options.host && options.remote !== undefined) throw usage("--host and --remote both name the canonical.");
  const path = resolve(cwd, source);
  if (!isUrl(source) || existsSync(path)) return addPath(host, realPath(path), options);
  if (options.remote !== undefined) throw usage("--remote chooses among the remotes of a clone, and a URL has none.");
  const address = addressOf(expandShorthand(await readConfig(new Git(host.env, { cwd: "/" })), source), cwd);
  return addUrl(host, address, options);
}

/** Registers the clone at a path, or clones a URL into the Slipway home. */
export const addRig = (host: Host, source: string, cwd: string, options: AddOptions): Promise<Registration> =>
  registerOnce(host, () => addSource(host, source, cwd, options));
