// What `doctor` says about one rig.

import { delimiter } from "node:path";
import { committerOf, writeCommit } from "../git/objects/commits.ts";
import { usesLfs } from "../git/remote/lfs.ts";
import type { Host } from "../host/host.ts";
import { findProgram } from "../host/processes/subprocess.ts";
import { shellWord } from "../host/values/text.ts";
import { type Binding, bind } from "../rigs/binding.ts";
import { hasEnvironment, recordedEnvironment, trustedPath } from "../rigs/environment.ts";
import { verifyRig } from "../rigs/verify.ts";
import type { Settings } from "../settings/settings.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { bad, good, type Result } from "./finding.ts";

export async function examineRig(host: Host, rig: Rig, settings: Settings | undefined): Promise<Result> {
  const sync = `\`slipway rig sync ${shellWord(rig.name)}\``;
  const problems = await verifyRig(host, rig);
  if (problems.length > 0) {
    const repairs = problems.map(({ repair }) => repair);
    return bad(problems.map(({ code, message }) => `${code}: ${message}`).join("\n"), repairs.join("\n"));
  }
  const { git } = await bind(host, rig);
  if (!hasEnvironment(host, rig)) return bad("No PATH is recorded.", `Run ${sync}.`);
  const { path, granted } = recordedEnvironment(host, rig);
  const needed = [
    ...(["open", "container"].includes(settings?.runs.executor ?? "") || process.platform === "darwin"
      ? []
      : ["bwrap"]),
    ...((await usesLfs(git, rig.head)) ? ["git-lfs"] : []),
  ];
  const absent = needed.filter((program) => !findProgram(program, path)).join(" and ");
  if (absent) return bad(`The recorded PATH lacks ${absent}: ${path}`, `Install ${absent}, then run ${sync}.`);
  const message = `PATH is ${path}`;
  const unset = settings?.sandbox.env.filter((name) => !(name in granted) && host.env[name] === undefined) ?? [];
  if (unset.length > 0) return good(message, `No value is recorded for ${unset.join(", ")}. Set it and run ${sync}.`);
  const recorded = path.split(delimiter);
  const newer = trustedPath(host, rig)
    .split(delimiter)
    .filter((folder) => !recorded.includes(folder));
  return good(message, newer.length > 0 ? `This shell also has ${newer.join(", ")}. ${sync} records it.` : null);
}

/** Signs a commit that no ref holds. */
export async function examineSigning({ git, config }: Binding): Promise<Result> {
  const author = committerOf(config);
  await writeCommit(git, { tree: "HEAD^{tree}", parents: [], message: "Try the signing key", author, signed: true });
  return good(`git signs the gate's commits, as ${author.email}`);
}
