import type { Git, Overrides } from "./git.ts";

/** Every value of every key, in git's order. Sections and names are lower case; subsections are as written. */
export type GitConfig = ReadonlyMap<string, readonly string[]>;

export interface Remote {
  readonly name: string;
  /** As configured, so it may hold credentials: never print or store it. */
  readonly url: string;
  readonly pushUrls: readonly string[];
}

export function parseConfig(records: readonly string[]): GitConfig {
  const config = new Map<string, string[]>();
  for (const record of records) {
    const cut = record.indexOf("\n");
    const [key, value] = cut < 0 ? [record, "true"] : [record.slice(0, cut), record.slice(cut + 1)];
    config.set(key, [...(config.get(key) ?? []), value]);
  }
  return config;
}

const MARK = "slipway.mark";

/** What the user configured, without Slipway's own overrides. */
export async function readConfig(git: Git): Promise<GitConfig> {
  const env = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: MARK, GIT_CONFIG_VALUE_0: "" };
  const records = await git.records(["config", "-z", "--list"], { env });
  const own = records.filter((record) => record !== `${MARK}\n`);
  // Before 2.31 git ignores overrides in silence, and so would run hooks and filters.
  if (own.length === records.length) await git.refuseIfOld();
  return parseConfig(own);
}

export const configValue = (config: GitConfig, key: string): string | undefined => config.get(key)?.at(-1);

export const configFlag = (config: GitConfig, key: string): boolean =>
  /^(true|yes|on|1)$/i.test(configValue(config, key) ?? "");

/** The subsections that set a name, such as the remotes that have a `url`. */
export function subsections(config: GitConfig, section: string, name: string): string[] {
  return [...config.keys()]
    .filter((key) => key.startsWith(`${section}.`) && key.endsWith(`.${name}`) && key !== `${section}.${name}`)
    .map((key) => key.slice(section.length + 1, -name.length - 1));
}

/** A shorthand such as `gh:acme/shop` names no host until `insteadOf` expands it. A full address stays as written. */
export function expandShorthand(config: GitConfig, url: string): string {
  if (url.includes("://") || /^[^/:]*\.[^/:]*:/.test(url)) return url;
  const [rule] = subsections(config, "url", "insteadof")
    .flatMap((base) => (config.get(`url.${base}.insteadof`) ?? []).map((prefix) => ({ base, prefix })))
    .filter(({ prefix }) => url.startsWith(prefix))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  return rule ? rule.base + url.slice(rule.prefix.length) : url;
}

export function remotesOf(config: GitConfig): Remote[] {
  return subsections(config, "remote", "url").map((name) => {
    const urls = (key: string): string[] | undefined =>
      config.get(`remote.${name}.${key}`)?.map((url) => expandShorthand(config, url));
    return { name, url: urls("url")?.[0] ?? "", pushUrls: urls("pushurl") ?? urls("url") ?? [] };
  });
}

/**
 * A tree's `.gitattributes` chooses filters and merge drivers, and their commands may run that tree's scripts.
 * These overrides switch off all of them but Git LFS. Even the driver `true` goes, since it drops one side's change.
 */
export function inertDrivers(config: GitConfig, hasLfs: boolean): Overrides {
  const overrides: Record<string, string> = {};
  for (const step of ["clean", "smudge", "process"]) {
    for (const name of subsections(config, "filter", step)) {
      overrides[`filter.${name}.${step}`] = "";
      overrides[`filter.${name}.required`] = "false";
    }
  }
  for (const name of subsections(config, "merge", "driver"))
    overrides[`merge.${name}.driver`] = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B";
  if (hasLfs)
    Object.assign(overrides, { "filter.lfs.process": "git-lfs filter-process", "filter.lfs.required": "true" });
  return overrides;
}

/** The repository's own settings, with the files that they include. */
export const readLocalConfig = async (git: Git): Promise<GitConfig> =>
  parseConfig(await git.records(["config", "--local", "--includes", "-z", "--list"]));

export async function setConfig(git: Git, settings: Iterable<readonly [string, string]>): Promise<void> {
  for (const [key, value] of settings) await git.run(["config", "--local", "--replace-all", "--", key, value]);
}

export async function unsetConfig(git: Git, key: string): Promise<void> {
  await git.expect(["config", "--local", "--unset-all", "--", key], [0, 5]);
}

/** Where git would really go, after `insteadOf` and `pushInsteadOf`. May hold credentials: never print or store. */
export const effectiveUrls = async (git: Git, remote: string, direction: "fetch" | "push"): Promise<string[]> =>
  (await git.run(["remote", "get-url", direction === "push" ? "--push" : "--no-push", "--all", "--", remote])).split(
    "\n",
  );
