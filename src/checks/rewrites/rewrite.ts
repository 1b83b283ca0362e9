// A run's changes to tracked files that its `writes` does not cover, and the words for them.
import { appendFileSync, writeFileSync } from "node:fs";
import { filePatches } from "../../git/objects/patches.ts";
import { asText, type FileChange } from "../../git/objects/snapshots.ts";
import { formatSize } from "../../host/values/size.ts";
import { clip, oneLine, plural, printable, someOf, withoutCredentials } from "../../host/values/text.ts";
import { maskText } from "../output/secrets.ts";
import { matcherOf } from "../policy/patterns.ts";
import { type Changes, DIFF_BYTES, type Watch } from "./watch.ts";

/** Parts the changes by a step's `writes`. */
export async function partByWrites(watch: Watch, { from, files }: Changes, writes: readonly string[] = []) {
  const paths = files.length > 0 && writes.length > 0 && new Set(await watch.paths());
  const covers = paths ? matcherOf(writes, (path) => paths.has(path)) : () => false;
  const part = (isDeclared: boolean): Changes => ({
    from,
    files: files.filter(({ path }) => covers(asText(path)) === isDeclared),
  });
  return { declared: part(true), undeclared: part(false) };
}

export const namesOf = (files: readonly FileChange[]): string =>
  clip(oneLine(someOf(files.map(({ path }) => asText(path)))), 300);

export const countOf = (files: readonly FileChange[]): string =>
  `${plural(files.length, "tracked file")} (${namesOf(files)})`;

/** Whether a file has gained a secret. One that a changed line had before is committed already. */
export function addsSecret(textDiff: Buffer, secrets: readonly string[]): boolean {
  return filePatches(textDiff).some((patch) => {
    const lines = patch.toString().split("\n@@").slice(1).join("").split("\n");
    const [added, removed] = ["+", "-"].map((sign) => lines.filter((line) => line.startsWith(sign)).join("\n"));
    return secrets.some((secret) => added?.includes(secret) && !removed?.includes(secret));
  });
}

/** Adds the diff to a run's log, and keeps it beside that for `check --apply`. `note` says why it did not. */
export async function keepRewrite(watch: Watch, changes: Changes, log: string, secrets: readonly string[]) {
  const diff = await watch.differ(changes);
  const shown = diff ? (await diff()).toString() : changes.files.map(({ path }) => `${asText(path)}\n`).join("");
  const heading = `[slipway: this step changed ${plural(changes.files.length, "tracked file")}]`;
  appendFileSync(log, maskText(secrets, `\n${heading}\n${shown}`));
  if (!diff) return { note: `They hold more than ${formatSize(DIFF_BYTES)}, so there is no diff to apply.` };
  if (secrets.length > 0 && addsSecret(await diff("--text"), secrets)) {
    return { note: "It wrote a granted value into them, so the diff cannot be applied." };
  }
  const patch = log.replace(/\.log$/, ".patch");
  writeFileSync(patch, await diff("--binary"), { mode: 0o600 });
  return { patch };
}

/** The start of the diff, without the lines that only git needs. */
export async function diffForCard(watch: Watch, changes: Changes, secrets: readonly string[]): Promise<string> {
  const diff = (await (await watch.differ(changes))?.())?.toString() ?? "";
  const plain = diff.replace(/^index \w+\.\.\w+.*\n(--- .*\n\+\+\+ .*\n)?/gm, "");
  const lines = maskText(secrets, plain).split("\n", 100);
  return lines
    .map((line) => clip(printable(withoutCredentials(line.slice(0, 2000))), 240))
    .join("\n")
    .trimEnd();
}
