import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { refusal } from "../host/errors.ts";
import { realPath } from "../host/files/files.ts";
import { readNamedFile } from "../host/files/named-file.ts";
import type { Host } from "../host/host.ts";
import { shellWord } from "../host/values/text.ts";
import { parseToml, savedAsUtf8, text } from "../settings/typed-file.ts";

export interface CityRig {
  readonly name: string;
  readonly path: string;
}

const optionalText = z.prefault(z.string().check(z.trim(), savedAsUtf8), "");
const CITY = z.object({ rigs: z.prefault(z.array(z.object({ name: text.check(z.trim()), path: optionalText })), []) });
const SITE = z.object({ rig: z.prefault(z.array(z.object({ name: optionalText, path: optionalText })), []) });

const code = "bad_city";
const hint = "Name the folder of a Gas City, with [[rigs]] in city.toml and [[rig]] bindings in .gc/site.toml.";

function read<T>(name: string, schema: z.ZodMiniType<T>): T | undefined {
  const source = readNamedFile(name, code, hint);
  return source === undefined ? undefined : parseToml({ name, code, hint, schema }, source);
}

/** The rigs that a city both declares and binds to a folder. Warns of the rest. */
export function readCity(host: Host, city: string): { rigs: CityRig[]; unbound: string[]; orphans: CityRig[] } {
  const declared = read(join(city, "city.toml"), CITY)?.rigs;
  if (!declared) throw refusal(code, `${city} has no city.toml.`, hint);
  const site = read(join(city, ".gc/site.toml"), SITE)?.rig ?? [];
  const bindings = new Map(site.filter(({ name, path }) => name && path).map(({ name, path }) => [name, path]));
  // Older cities keep the path in city.toml. As in Gas City, the site's binding comes first.
  const paths = new Map(declared.map(({ name, path }) => [name, bindings.get(name) ?? path]));
  const unbound = [...paths.keys()].filter((name) => !paths.get(name));
  const placed = ([name, path]: [string, string]): CityRig => ({ name, path: realPath(resolve(city, path)) });
  const orphans = [...bindings].filter(([name]) => !paths.has(name)).map(placed);
  for (const name of unbound) {
    const repair = `\`gc rig add FOLDER --name ${shellWord(name)}\``;
    host.warn(`The rig "${name}" of city.toml is unbound: .gc/site.toml gives it no path. Bind it with ${repair}.`);
  }
  for (const { name } of orphans)
    host.warn(`The binding "${name}" in .gc/site.toml is an orphan: city.toml declares no such rig.`);
  if (paths.size === 0) host.warn(`${join(city, "city.toml")} declares no [[rigs]].`);
  const bound = [...paths].filter(([, path]) => path);
  return { rigs: bound.map(placed), unbound, orphans };
}
