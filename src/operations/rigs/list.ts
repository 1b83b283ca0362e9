import { rigData } from "../../rigs/view.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import type { Context } from "../context.ts";

export const listRigs = async ({ host }: Context) => ({ rigs: allRigs(host).map(rigData) });

export const info = async (context: Context) => rigData(await context.rig());
