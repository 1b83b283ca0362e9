import { statSync } from "node:fs";
import { explain, refusal } from "../../host/errors.ts";
import { readText, TYPED_FILE_LIMIT } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { type Profiles, profiles } from "../../settings/profiles.ts";
import { parseSettings } from "../../settings/schema.ts";
import { loadSettings } from "../../settings/settings.ts";
import { table } from "../../settings/typed-file.ts";
import { parseJson } from "../../settings/typed-json.ts";
import type { Role } from "./roles.ts";

export interface Profile {
  readonly name: string;
  /** Where it was read. */
  readonly file: string;
  readonly role: Role;
  readonly root: string | undefined;
  readonly allowed: readonly string[];
}

const HINT = "Correct that file; docs/binding.md lists its keys.";

function readConfigFile(path: string): string {
  try {
    const stats = statSync(path);
    // A pipe could not be read again before each mutation.
    if (!stats.isFile()) throw new Error("it is not a regular file");
    if (stats.size > TYPED_FILE_LIMIT) throw new Error("it is larger than 1 MiB");
    return readText(path) ?? "";
  } catch (error) {
    throw refusal(
      "bad_config",
      `${path} cannot be read: ${explain(error).message}`,
      "Give `--config` a file of profiles.",
    );
  }
}

async function readProfiles(host: Host, config: string | undefined): Promise<Profiles> {
  if (config === undefined) return (await loadSettings(host)).profiles;
  const source = readConfigFile(config);
  if (/\.toml$/i.test(config)) return parseSettings(config, source).profiles;
  return parseJson({ name: config, code: "bad_config", hint: HINT, schema: table({ profiles }) }, source).profiles;
}

/** Reads the file anew. `config` is absolute. A profile of `config.toml` is used only when it is named. */
export async function loadProfile(host: Host, config?: string, wanted?: string): Promise<Profile | undefined> {
  if (config === undefined && wanted === undefined) return undefined;
  const file = config ?? host.paths.settings;
  const all = new Map(Object.entries(await readProfiles(host, config)));
  const names = [...all.keys()];
  if (wanted === undefined && names.length > 1)
    throw refusal(
      "ambiguous_profile",
      `${file} has several profiles: ${names.join(", ")}.`,
      "Name one with `--profile`.",
    );
  const name = wanted ?? names[0] ?? "";
  const found = all.get(name);
  if (found)
    return { name, file, role: found.role, root: found.canonical_repository_root, allowed: found.allowed_repositories };
  const hint = names.length > 0 ? `Its profiles are: ${names.join(", ")}.` : "Add one; docs/binding.md shows how.";
  throw refusal("unknown_profile", `${file} has no profile${wanted === undefined ? "" : ` called "${wanted}"`}.`, hint);
}
