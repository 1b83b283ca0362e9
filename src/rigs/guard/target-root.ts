// The one place that decides which rig a server acts on. It never looks at the installation root.

import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { ignore } from "../../host/debug.ts";
import { refusal } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { shellWord } from "../../host/values/text.ts";
import { allRigs, type Rig } from "../../store/repositories/rigs.ts";
import { locate } from "../locate.ts";
import type { Profile } from "./profile.ts";

export type RootSource = "environment" | "profile" | "start-directory";

export interface ConfiguredRoot {
  readonly source: RootSource;
  readonly path: string;
  /** The variable or profile that gave it, for messages. */
  readonly origin: string;
}

const VARIABLES = ["SLIPWAY_CANONICAL_REPOSITORY_ROOT", "GITEA_CANONICAL_REPOSITORY_ROOT"];

export function configuredRoot({ env }: Host, profile: Profile | undefined): ConfiguredRoot | undefined {
  for (const origin of VARIABLES) {
    const path = env[origin];
    if (path === undefined) continue;
    if (isAbsolute(path)) return { source: "environment", path, origin };
    const problem = path.trim() === "" ? "is set, but empty" : `is "${path}", which is not an absolute path`;
    throw refusal("bad_root", `${origin} ${problem}.`, "Set it to a rig's path (see `slipway rig list`), or unset it.");
  }
  if (profile?.root === undefined) return undefined;
  return { source: "profile", path: profile.root, origin: `canonical_repository_root of the profile ${profile.name}` };
}

async function rigAtRoot(host: Host, { path, origin }: ConfiguredRoot): Promise<Rig> {
  const listHint = "Name a rig's path; `slipway rig list` shows them.";
  if (!existsSync(path)) throw refusal("bad_root", `${path} (${origin}) does not exist.`, listHint);
  const rig = allRigs(host).find((candidate) => realPath(candidate.path) === realPath(path));
  if (rig) return rig;
  const [near] = (await locate(host, path).catch(ignore("no rig is near the path")))?.rigs ?? [];
  const hint = near
    ? `It belongs to the rig ${near.name}. Name that rig's own path: ${near.path}`
    : `${listHint} To register this one, run \`slipway rig add ${shellWord(path)}\`.`;
  throw refusal("unregistered_root", `${path} (${origin}) is not a registered rig.`, hint);
}

async function rigOfStart(host: Host, cwd: string): Promise<Rig> {
  const rigs = (await locate(host, cwd))?.rigs ?? [];
  const [rig] = rigs;
  if (rig && rigs.length === 1) return rig;
  const orName = `name a rig's path in ${VARIABLES[0]} or in a profile.`;
  if (!rig) {
    const message = `No root is configured, and ${cwd} is not in a rig, a workspace or a client of a rig.`;
    throw refusal("no_rig", message, `Run \`slipway init\` in your clone and start the server there, or ${orName}`);
  }
  const message = `${cwd} has remotes for several rigs: ${rigs.map(({ name }) => name).join(", ")}.`;
  throw refusal("ambiguous_rig", message, `Start the server in one of them, or ${orName}`);
}

export async function resolveTargetRoot(
  host: Host,
  profile: Profile | undefined,
  cwd: string,
): Promise<{ rig: Rig; source: RootSource }> {
  const root = configuredRoot(host, profile);
  if (root) return { rig: await rigAtRoot(host, root), source: root.source };
  return { rig: await rigOfStart(host, cwd), source: "start-directory" };
}
