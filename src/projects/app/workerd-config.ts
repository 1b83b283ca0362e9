// What workerd reads at its start. No name from a bundle goes into the config's own text.
import { copyFileSync, lstatSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getMimeType } from "hono/utils/mime";
import { refusal } from "../../host/errors.ts";
import { digest } from "../../host/values/text.ts";
import { FRONT_WORKER } from "./front-worker.ts";
import { APP_LIMITS } from "./limits.ts";

/** Fixed, so that an upgrade of workerd does not change how a released app behaves. */
const COMPATIBILITY = 'compatibilityDate = "2026-01-01", compatibilityFlags = ["nodejs_compat"]';

/** Where the databases lie in an app's data. Changing it would lose every app's. */
export const STORE_FOLDER = "store";

const CONFIG = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  v8Flags = ["--max-old-space-size=${APP_LIMITS.heapMib}"],
  sockets = [(name = "http", http = (), service = "front")],
  services = [
    (name = "internet", network = (allow = [])),
    (name = "public", disk = (allowDotfiles = true)),
    (name = "data", disk = (writable = true)),
    (name = "app", worker = (
      ${COMPATIBILITY},
      modules = [(name = "worker.js", esModule = embed "worker.js")],
      bindings = [(name = "DATA", service = (name = "front", entrypoint = "Data"))],
    )),
    (name = "front", worker = (
      ${COMPATIBILITY},
      modules = [(name = "front.js", esModule = embed "front.js"), (name = "files.json", json = embed "files.json")],
      bindings = [
        (name = "APP", service = "app"),
        (name = "PUBLIC", service = "public"),
        (name = "STORE", durableObjectNamespace = "Store"),
      ],
      durableObjectNamespaces = [(className = "Store", uniqueKey = "${STORE_FOLDER}", enableSql = true)],
      durableObjectStorage = (localDisk = "data"),
    )),
  ],
);
`;

type StaticFile = [path: string, { type: string; etag: string }];

/** Only these are ever served, so no link and no spelling of a path leads out of the folder. */
function staticFiles(root: string, path = ""): StaticFile[] {
  const file = join(root, path);
  const stat = lstatSync(file);
  if (stat.isDirectory()) {
    const names = readdirSync(file).filter((name) => !name.startsWith(".") || name === ".well-known");
    return names.flatMap((name) => staticFiles(root, `${path}/${name}`));
  }
  if (!stat.isFile()) return [];
  const type = getMimeType(path.toLowerCase()) ?? "application/octet-stream";
  return [[path, { type, etag: `"${digest([file, stat.size, stat.ctimeMs])}"` }]];
}

/** Fills `scratch`, and gives the arguments of `workerd`, less the address. */
export function writeConfig(bundle: string, data: string, scratch: string): string[] {
  const [worker, folder] = [join(bundle, "worker.js"), join(bundle, "public")];
  if (!lstatSync(worker, { throwIfNoEntry: false })?.isFile())
    throw refusal("app_failed", `The bundle ${bundle} has no worker.js.`, "Rebuild it with `slipway project deploy`.");
  const hasFiles = lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  // The last copy may be read-only, as its source was.
  rmSync(join(scratch, "worker.js"), { force: true });
  copyFileSync(worker, join(scratch, "worker.js"));
  writeFileSync(join(scratch, "front.js"), FRONT_WORKER);
  writeFileSync(join(scratch, "files.json"), JSON.stringify(hasFiles ? staticFiles(folder) : []));
  writeFileSync(join(scratch, "config.capnp"), CONFIG);
  const folders = [`--directory-path=public=${hasFiles ? folder : scratch}`, `--directory-path=data=${data}`];
  return ["serve", join(scratch, "config.capnp"), ...folders];
}
