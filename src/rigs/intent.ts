import { dirname, resolve } from "node:path";
import * as z from "zod/mini";
import { refusal } from "../host/errors.ts";
import { realPath } from "../host/files/files.ts";
import { readNamedFile } from "../host/files/named-file.ts";
import type { Host } from "../host/host.ts";
import { parseToml, pathText, table } from "../settings/typed-file.ts";
import { tryAddress } from "./address.ts";

export interface IntendedRig {
  readonly name: string;
  readonly identity: string;
  readonly url: string;
  readonly path: string | undefined;
}

/** What should be, on one host. Registration says what is. */
export interface Intent {
  readonly venue: string;
  readonly rigs: readonly IntendedRig[];
}

const trimmed = pathText.check(z.trim());
const schema = table({
  venue: trimmed,
  rig: z.prefault(z.array(table({ name: trimmed, canonical: trimmed, path: z.optional(trimmed) })), []),
});

const code = "bad_intent";
const hint =
  'An intent file has `venue = "HOST"`, then a [[rig]] with name, canonical and optionally path for each rig.';

/** Relative paths count from the file's folder, and `~/` from the user's home. */
export function readIntent(host: Host, file: string): Intent {
  const source = readNamedFile(file, code, hint);
  if (source === undefined) throw refusal(code, `There is no intent file ${file}.`, hint);
  const { venue, rig: entries } = parseToml({ name: file, code, hint, schema }, source);
  const expand = (path: string): string => path.replace(/^~(?=\/|$)/, () => host.paths.userHome);
  const rigs: IntendedRig[] = [];
  for (const { name, canonical, path } of entries) {
    const address = tryAddress(expand(canonical), dirname(file));
    if (!address) throw refusal(code, `${file}: the canonical of "${name}" is not a URL or a path.`, hint);
    const { identity, url } = address;
    const twin = rigs.find((rig) => rig.name.toLowerCase() === name.toLowerCase() || rig.identity === identity);
    if (twin) throw refusal(code, `${file}: "${twin.name}" and "${name}" have the same name or canonical.`, hint);
    rigs.push({ name, identity, url, path: path && realPath(resolve(dirname(file), expand(path))) });
  }
  return { venue, rigs };
}
