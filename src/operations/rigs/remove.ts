import { removePlaces } from "../../checks/places/places.ts";
import { rigNamed } from "../../rigs/locate.ts";
import { removeRig as forget } from "../../rigs/registration/remove.ts";
import { rigData } from "../../rigs/view.ts";
import type { Context } from "../context.ts";
import { listRigs } from "./list.ts";

export async function removeRig(context: Context, { name, force }: { name: string; force?: boolean }) {
  const { host } = context;
  const rig = rigNamed(host, name);
  const left = await forget(host, rig, force === true);
  await removePlaces(host, rig);
  return { ...(await listRigs(context)), removed: rigData(rig), left };
}
