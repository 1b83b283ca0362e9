import { chmodSync, lstatSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { explain, refusal } from "../../host/errors.ts";
import { realPath, unlessMissing, writeAtomically } from "../../host/files/files.ts";
import { type Format, type KeyPath, valueAt } from "./format.ts";
import { JSON_FORMAT } from "./json.ts";
import { TOML_FORMAT } from "./toml.ts";

/** The values to set, given what a file holds now. */
export type Wanted = (settings: unknown) => (readonly [KeyPath, unknown])[];

export interface PlannedFile {
  readonly path: string;
  /** Where the content lives, past any link. */
  readonly target: string;
  readonly content: string;
  readonly changed: boolean;
}

const formatOf = (path: string): Format => (path.endsWith(".toml") ? TOML_FORMAT : JSON_FORMAT);

/** Also follows a link whose file does not exist yet. */
function targetOf(path: string): string {
  const real = realPath(path);
  const isLink = unlessMissing(() => lstatSync(real))?.isSymbolicLink();
  return isLink ? targetOf(resolve(dirname(real), readlinkSync(real))) : real;
}

function edit(format: Format, source: string, wanted: Wanted): string {
  let text = source;
  let settings = format.read(text);
  for (const [path, value] of wanted(settings)) {
    const holds = (): boolean => isDeepStrictEqual(structuredClone(valueAt(settings, path)), value);
    if (holds()) continue;
    text = format.set(text, path, value);
    settings = format.read(text);
    if (!holds()) throw new Error(`a key of ${path.join(".")} appears twice`);
  }
  return text;
}

/** Slipway's part alone: the rest of a file may hold secrets. */
export const entryFor = (path: string, wanted: Wanted): string => edit(formatOf(path), "", wanted);

/** What a file holds now. */
export function readSettings(path: string): unknown {
  let found: unknown;
  planFile(path, (settings) => {
    found = settings;
    return [];
  });
  return found;
}

export function planFile(path: string, wanted: Wanted): PlannedFile {
  try {
    const target = targetOf(path);
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    const before = decoder.decode(unlessMissing(() => readFileSync(target)));
    const mark = before.startsWith("\uFEFF") ? "\uFEFF" : "";
    const content = mark + edit(formatOf(path), before.slice(mark.length), wanted);
    return { path, target, content, changed: content !== before };
  } catch (error) {
    const message = `Nothing was written, because Slipway cannot add to ${path}: ${explain(error).message}.`;
    throw refusal("bad_host_settings", message, "Mend that file, or add by hand what `--print` shows.");
  }
}

export function writeFile({ target, content }: PlannedFile, modeIfNew: number): void {
  const mode = unlessMissing(() => statSync(target).mode & 0o7777);
  writeAtomically(target, content, mode ?? modeIfNew);
  if (mode !== undefined) chmodSync(target, mode);
}
