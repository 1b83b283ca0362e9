import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../../host/host.ts";
import { shellWord } from "../../host/values/text.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { bind } from "../binding.ts";
import type { IntendedRig } from "../intent.ts";
import type { Problem, ProblemCode } from "../verify.ts";

/** How registration differs from one intended rig, wherever the audit looked. */
export async function problemsOf(host: Host, intended: IntendedRig, rigs: readonly Rig[]): Promise<Problem[]> {
  const { name, identity, url, path } = intended;
  const problem = (code: ProblemCode, message: string, repair: string): Problem[] => [
    { rig: name, code, message, repair },
  ];
  const isNamed = (rig: Rig): boolean => rig.name.toLowerCase() === name.toLowerCase();
  const rig = rigs.find((other) => other.identity === identity) ?? rigs.find(isNamed);
  const source = path && existsSync(path) ? path : url.replace(/^\//, "file:///");
  const add = `\`slipway rig add ${shellWord(source)} --name ${shellWord(name)}\``;
  if (!rig) return problem("rig_missing", `No rig is registered for ${identity}.`, `Run ${add}.`);
  const replace = `Correct the intent file, or run \`slipway rig remove ${rig.name}\` and register the intended clone.`;
  const verify = `Run \`slipway rig verify ${rig.name}\`.`;
  if (rig.identity !== identity)
    return problem("wrong_canonical", `Its canonical is ${rig.identity}, not ${identity}.`, replace);
  if (!existsSync(join(rig.path, ".git"))) return problem("rig_missing", `Its clone ${rig.path} is missing.`, verify);
  if (path && rig.path !== path) return problem("rig_misplaced", `It is at ${rig.path}, not at ${path}.`, replace);
  if (!isNamed(rig)) return problem("wrong_name", `It is registered as ${rig.name}.`, replace);
  return bind(host, rig).then(
    () => [],
    (error: Error) => problem("rig_broken", error.message, verify),
  );
}
