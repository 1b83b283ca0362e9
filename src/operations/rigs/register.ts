import { resolve } from "node:path";
import { addRig as add } from "../../rigs/registration/add.ts";
import { importCity } from "../../rigs/registration/gas-city-import.ts";
import { rigData } from "../../rigs/view.ts";
import type { Context } from "../context.ts";

export interface AddRigInput {
  readonly source: string;
  readonly name?: string;
  readonly remote?: string;
  readonly host?: boolean;
  readonly branch?: string;
}

export async function addRig({ host, cwd }: Context, { source, ...options }: AddRigInput) {
  const { rig, created } = await add(host, source, cwd, options);
  return { ...rigData(rig), created };
}

export async function importRigs({ host, cwd }: Context, { city }: { city: string }) {
  const { registered, failed, unbound, orphans } = await importCity(host, resolve(cwd, city));
  return {
    rigs: registered.map(({ rig, created }) => ({ ...rigData(rig), created })),
    failed: failed.map((one) => ({ ...one, error: one.error.toJSON() })),
    unbound,
    orphans,
  };
}
