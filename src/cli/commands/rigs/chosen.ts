import { refusal } from "../../../host/errors.ts";
import { locate, rigNamed } from "../../../rigs/locate.ts";
import { allRigs, type Rig } from "../../../store/repositories/rigs.ts";
import type { Invocation } from "../../command.ts";

export const NAME_ARGUMENT = { "[name]": "the rig (default: the current directory's, or else every rig)" };

export async function chosenRigs({ host, cwd, args, options }: Invocation<object>): Promise<readonly Rig[]> {
  const name = args[0] ?? options.rig;
  if (name !== undefined) return [rigNamed(host, name)];
  const here = (await locate(host, cwd))?.rigs;
  const rigs = here?.length ? here : allRigs(host);
  if (rigs.length === 0) throw refusal("no_rig", "No rig is registered.", "Run `slipway init` in your clone.");
  return rigs;
}
