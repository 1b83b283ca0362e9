// The folders that Gas Cities work in, and how they differ from the rigs.

import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { shellWord } from "../../host/values/text.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { type CityRig, readCity } from "../gas-city.ts";
import type { Problem } from "../verify.ts";

export interface CityBinding extends CityRig {
  readonly city: string;
}

export interface Cities {
  readonly bindings: readonly CityBinding[];
  /** Any copy may be the rig of one of these. */
  readonly unreadable: readonly string[];
}

/** An orphan counts too: a file that city.toml includes may declare it. */
export function bindingsOf(host: Host, city: string): CityBinding[] {
  const { rigs, orphans } = readCity(host, city);
  return [...rigs, ...orphans].map((rig) => ({ ...rig, city }));
}

/** Cities that the search came across. Nobody asked about them, so one that is broken does not stop the audit. */
export function readFoundCities(host: Host, folders: readonly string[]): Cities {
  const unreadable: string[] = [];
  const bindings = folders.flatMap((city) => {
    try {
      return bindingsOf(host, city);
    } catch (error) {
      host.warn(`The Gas City ${city} cannot be read, so no copy counts as a duplicate: ${explain(error).message}`);
      unreadable.push(city);
      return [];
    }
  });
  return { bindings, unreadable };
}

/** `copied` is the rig whose repository is at the binding's path. Else the binding stands for the rig of its name. */
export function mismatchOf(
  { city, name, path }: CityBinding,
  copied: Rig | undefined,
  rigs: readonly Rig[],
): Problem[] {
  const rig = copied ?? rigs.find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (!rig || path === rig.path || (!copied && rigs.some((other) => isInside(path, other.path)))) return [];
  const swap = `run \`slipway rig remove ${rig.name}\` and \`slipway rig import ${shellWord(city)}\``;
  return [
    {
      rig: rig.name,
      code: "city_mismatch",
      message: `It is at ${rig.path}, but the Gas City ${city} has "${name}" at ${path}.`,
      repair: `Set the path of "${name}" to ${rig.path} in ${city}/.gc/site.toml${copied ? `, or ${swap}` : ""}.`,
    },
  ];
}
