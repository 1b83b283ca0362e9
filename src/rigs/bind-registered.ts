import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { rigById } from "../store/repositories/rigs.ts";
import { type Binding, bind } from "./binding.ts";
import { cutHistory } from "./cut-history.ts";
import { refuseRedirection } from "./destinations.ts";

/** The runner outlives any one command, so it proves a rig anew each time that it acts on it. */
export async function bindRegistered(host: Host, rigId: number): Promise<Binding> {
  const rig = rigById(host, rigId);
  if (!rig) throw refusal("unknown_rig", "The rig was removed.", "Register it again with `slipway rig add`.");
  const binding = await bind(host, rig);
  await refuseRedirection(binding);
  const cut = await cutHistory(binding);
  if (cut) throw cut;
  return binding;
}
