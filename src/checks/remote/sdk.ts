// Temporal's SDK is an optional peer dependency. It is found as Node finds any package: beside Slipway or above it.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type * as Activity from "@temporalio/activity";
import type * as Client from "@temporalio/client";
import type * as Worker from "@temporalio/worker";
import { peerDependencies } from "../../../package.json";
import { fault } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { shellWord } from "../../host/values/text.ts";

type Package = keyof typeof peerDependencies;

function installCommand({ installation: { root } }: Host, name: Package): string {
  const wanted = shellWord(`${name}@${peerDependencies[name]}`);
  const [, prefix] = /^(.+)\/lib\/node_modules\/slipway$/.exec(root) ?? [];
  if (prefix) return `npm install --global --prefix ${shellWord(prefix)} ${wanted}`;
  const holder = root.endsWith("/node_modules/slipway") ? dirname(dirname(root)) : root;
  return `npm install --prefix ${shellWord(holder)} ${wanted}`;
}

function locate(host: Host, name: Package): string {
  const { resolve } = createRequire(host.installation.entry);
  // Node remembers a failed search, so a runner that asked it would miss the package even after its install.
  if (resolve.paths(name)?.some((folder) => existsSync(join(folder, name, "package.json")))) return resolve(name);
  const message = `Remote runs need ${name}, a part of Temporal's SDK that is not installed with Slipway.`;
  throw fault("no_temporal_sdk", message, `Run \`${installCommand(host, name)}\`.`);
}

export function clientSdk(host: Host): typeof Client {
  return createRequire(host.installation.entry)(locate(host, "@temporalio/client"));
}

type WorkerSdk = typeof Worker & { Context: typeof Activity.Context; packageFolders: string[] };

/** The other packages are the worker package's own copies, so that their versions agree. */
export function workerSdk(host: Host): WorkerSdk {
  const path = locate(host, "@temporalio/worker");
  const load = createRequire(path);
  return {
    ...(load(path) as typeof Worker),
    Context: (load("@temporalio/activity") as typeof Activity).Context,
    packageFolders: load.resolve.paths("@temporalio/workflow") ?? [],
  };
}
