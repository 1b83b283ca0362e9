import { posix } from "node:path";
import * as z from "zod/mini";
import { DAY } from "../../host/values/duration.ts";
import { clip, inQuotes, oneLine, withoutCredentials } from "../../host/values/text.ts";
import {
  duration,
  listOf,
  oneOf,
  optionalTable,
  parseToml,
  pathText,
  table,
  text,
  wholeNumber,
} from "../../settings/typed-file.ts";
import { entryProblem, spellEntry } from "../allowlist/host-list.ts";
import type { Service } from "../executors/executor.ts";
import { env } from "./env.ts";
import { requireSoundGraph } from "./needs.ts";
import { badPolicy, oversizePolicy, POLICY_REFUSAL, POLICY_SIZE_LIMIT } from "./refusals.ts";
import { CHECKOUT, isInHome, POLICY_FILE, type Policy, TOOLCHAIN } from "./types.ts";

/** Failures that are no check's carry these names. */
const RESERVED = [TOOLCHAIN, CHECKOUT, "policy"];

const rule = (holds: (value: string) => boolean, error: string) => z.refine<string>(holds, error);
const atMost = (count: number, what: string) => z.maxLength(count, `may have at most ${count} ${what}`);
const flag = z._default(z.boolean(), false);

const name = z.string().check(
  z.trim(),
  rule((value) => value !== "", "is empty"),
  atMost(64, "characters"),
  rule((value) => oneLine(value) === value, "may not hold a line break or another control character"),
  rule((value) => !RESERVED.includes(value.toLowerCase()), `is reserved, as are ${RESERVED.join(", ")}`),
);

const hosts = z.array(z.string().check(z.trim())).check(atMost(100, "hosts"));

const validEntries = z.superRefine<boolean | string[]>((value, context) => {
  for (const entry of Array.isArray(value) ? value : []) {
    const problem = entryProblem(entry);
    if (problem) context.addIssue(`lists "${clip(oneLine(withoutCredentials(entry)), 80)}", which ${problem}`);
  }
});

const network = z.pipe(
  z.union([z.boolean(), hosts], "must be true or false, without quotes, or a list of hosts").check(validEntries),
  z.transform((value) => (Array.isArray(value) ? value.length > 0 && value.map(spellEntry) : value)),
);

const timeout = duration.check(z.refine((ms) => ms >= 1 && ms <= DAY, 'must be more than zero and at most "24h"'));

const audit = duration.check(z.refine((ms) => ms >= 1, "must be more than zero; leave it out for no audit"));

const tidy = (path: string): string => posix.normalize(path.trim()).replace(/(.)\/$/, "$1");
const holds = (path: string, segment: string): boolean => path.trim().toLowerCase().split("/").includes(segment);

const RELATIVE = "must be relative to the repository's root";

/** A path or a glob below the repository's root, or below the steps' home. */
const cachePattern = pathText.check(
  atMost(1024, "characters"),
  rule((path) => !/^\s*(\/|[a-z]:[\\/])/i.test(path) && tidy(path) !== "~", RELATIVE),
  rule((path) => !/\\[\w.]/.test(path), 'must separate folders with "/"'),
  rule((path) => !holds(path, ".."), 'may not hold ".."'),
  rule((path) => !holds(path, ".git"), 'may not hold ".git"'),
  rule((path) => oneLine(path) === path, "may not hold a control character"),
  rule((path) => tidy(path) !== ".", "must name something inside the repository, not its root"),
  z.overwrite(tidy),
);

const someOf = (entry: typeof cachePattern) => listOf(entry).check(z.minLength(1, "is empty"), atMost(200, "entries"));

const repositoryPattern = cachePattern.check(rule((path) => !isInHome(path), RELATIVE));
const patterns = someOf(repositoryPattern);

const cachePatterns = someOf(cachePattern).check(
  z.refine(
    (paths) => paths.every(isInHome) || !paths.some(isInHome),
    'mixes the checkout with the home. Give those that begin with "~/" a [[checkout.cache]] of their own',
  ),
);

/** TOML gives a line at the end of the file to the last table. */
const misplaced = { image: z.optional(z.never("is for the whole policy: move it above the first table")) };

const step = (defaultTimeout: string) => ({
  ...misplaced,
  run: text,
  timeout: z.prefault(timeout, defaultTimeout),
  network: z._default(network, false),
  writes: z.optional(patterns),
  env,
});

const check = table({
  name,
  ...step("10m"),
  inputs: z.optional(patterns),
  retries: z._default(wholeNumber(0, 10), 0),
  reads_base: z.optional(z.boolean()),
  needs: z.optional(listOf(z.string().check(z.trim())).check(atMost(100, "entries"))),
  each: z.optional(patterns),
  trace: z.optional(z.boolean()),
  services: z.optional(listOf(z.string().check(z.trim())).check(atMost(20, "entries"))),
});

const service = table({
  name,
  ...misplaced,
  run: text,
  ready: z.optional(text),
  timeout: z.prefault(timeout, "1m"),
  env,
  network: z.optional(z.never("cannot be set: a service has the network of the check that names it")),
});

const regeneration = table({ ...step("10m"), paths: patterns, writes: z.optional(z.never('is called "paths" here')) });

const image = z
  .string()
  .check(
    z.trim(),
    atMost(255, "characters"),
    z.regex(/^[a-z0-9][\w.:/@-]*$/i, 'must be the name of an image, such as "node:22" or "registry.example.test/ci:4"'),
  );

const METHOD =
  'can only be "git-worktree": checks always run in a detached worktree of the rig, so there is no method to choose';

const schema = table({
  image: z.optional(image),
  toolchain: z.optional(table({ ...step("30m"), skip_on_cache_hit: flag })),
  check: z._default(z.array(check).check(atMost(100, "entries")), []),
  service: z._default(z.array(service).check(atMost(20, "entries")), []),
  regenerate: z.optional(z.array(regeneration).check(atMost(20, "entries"))),
  checkout: optionalTable({
    method: z.optional(oneOf(["git-worktree"], METHOD)),
    cache: z._default(
      z
        .array(
          table({
            key: patterns,
            paths: cachePatterns,
            workspaces: flag,
            partial: z._default(z.boolean(), true),
            ...misplaced,
          }),
        )
        .check(atMost(20, "entries")),
      [],
    ),
  }),
  landing: optionalTable({
    style: z._default(oneOf(["merge", "squash", "rebase"]), "merge"),
    approval: z.optional(listOf(repositoryPattern).check(atMost(200, "entries"))),
    audit: z.optional(audit),
    ...misplaced,
  }),
});

function requireOwnNames(kind: string, all: readonly { name: string }[]): void {
  const names = all.map((each) => each.name.toLowerCase());
  const repeated = all.find((each, index) => names.indexOf(each.name.toLowerCase()) !== index);
  if (repeated) throw badPolicy(`${POLICY_FILE} has two ${kind} named "${repeated.name}". Rename one.`);
}

function servicesOf(check: { name: string; services?: string[] }, all: readonly Service[]): Service[] | undefined {
  const named = (check.services ?? []).map((wanted) => {
    const found = all.find((each) => each.name.toLowerCase() === wanted.toLowerCase());
    if (found) return found;
    const known = all.length > 0 ? ` The services are ${all.map((each) => inQuotes(each.name)).join(", ")}.` : "";
    throw badPolicy(
      `In ${POLICY_FILE}, ${inQuotes(check.name)} names the service ${inQuotes(wanted)}, and no [[service]] has that name.${known}`,
    );
  });
  return named.length > 0 ? [...new Set(named)] : undefined;
}

export function toPolicy(source: string, needsCheck: boolean): Policy {
  if (Buffer.byteLength(source) > POLICY_SIZE_LIMIT) throw oversizePolicy();
  const {
    image,
    toolchain,
    check: checks,
    service: declared,
    regenerate,
    checkout,
    landing,
  } = parseToml({ ...POLICY_REFUSAL, schema }, source);
  if (needsCheck && checks.length === 0)
    throw badPolicy(`${POLICY_FILE} has no check. Add a [[check]] with a name and a run.`);
  requireOwnNames("checks", checks);
  requireOwnNames("services", declared);
  const services = declared.map(({ timeout: timeoutMs, ...rest }) => ({ ...rest, timeoutMs }));
  if (checkout.cache.some(({ paths, workspaces }) => workspaces && paths.some(isInHome)))
    throw badPolicy(`${POLICY_FILE} has \`workspaces\` on a cache in the home, which no workspace has. Remove it.`);
  const policy: Policy = {
    image,
    toolchain: toolchain && {
      run: toolchain.run,
      timeoutMs: toolchain.timeout,
      network: toolchain.network,
      writes: toolchain.writes,
      env: toolchain.env,
      skipOnCacheHit: toolchain.skip_on_cache_hit,
    },
    checks: checks.map(({ timeout: timeoutMs, inputs, reads_base: readsBase, ...rest }) => ({
      ...rest,
      timeoutMs,
      inputs,
      readsBase,
      services: servicesOf(rest, services),
    })),
    regenerate: regenerate?.map(({ timeout: timeoutMs, ...rest }) => ({ ...rest, timeoutMs })),
    caches: checkout.cache,
    style: landing.style,
    approval: landing.approval?.length ? landing.approval : undefined,
    auditMs: landing.audit,
  };
  // A project's checks may need the built-in ones, so they are looked at once those are added.
  if (needsCheck) requireSoundGraph(policy.checks);
  return policy;
}
