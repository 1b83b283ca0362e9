import { requireGit } from "../../git/version.ts";
import { explain, type SlipwayError } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { type CityRig, readCity } from "../gas-city.ts";
import { addRig } from "./add.ts";
import type { Registration } from "./register.ts";

export interface CityImport {
  readonly registered: Registration[];
  readonly failed: (CityRig & { error: SlipwayError })[];
  readonly unbound: string[];
  readonly orphans: string[];
}

/** Registers each of a city's rigs under the city's name for it. One that is refused does not stop the others. */
export async function importCity(host: Host, city: string): Promise<CityImport> {
  await requireGit(host.env);
  const { rigs, unbound, orphans } = readCity(host, city);
  const result: CityImport = { registered: [], failed: [], unbound, orphans: orphans.map(({ name }) => name) };
  for (const { name, path } of rigs) {
    try {
      result.registered.push(await addRig(host, path, city, { name }));
    } catch (error) {
      result.failed.push({ name, path, error: explain(error) });
    }
  }
  return result;
}
