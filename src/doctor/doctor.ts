// Whether this host can run the gate. Each finding stands alone, so one problem hides no other.

import { existsSync } from "node:fs";
import { probeServe } from "../checks/remote/served.ts";
import { siteAt } from "../forges/site.ts";
import { requireGit } from "../git/version.ts";
import { ignore } from "../host/debug.ts";
import { explain, SlipwayError } from "../host/errors.ts";
import { isDiskFull } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { INSTALL_CHROMIUM } from "../host/processes/find-chromium.ts";
import { findProgram } from "../host/processes/subprocess.ts";
import { shellWord } from "../host/values/text.ts";
import { bind } from "../rigs/binding.ts";
import { loadSettings, type Settings } from "../settings/settings.ts";
import { listProjects } from "../store/apps/projects.ts";
import { hasDatabase } from "../store/database/database.ts";
import { allRigs, type Rig } from "../store/repositories/rigs.ts";
import { describeEngine, describeImage } from "./container-findings.ts";
import { bad, type Finding, good, type Result, type Subject } from "./finding.ts";
import { examineForge } from "./forge-findings.ts";
import { examineHooks } from "./hook-findings.ts";
import {
  atLeast,
  examineChromium,
  examineDatabase,
  examineOverlay,
  examineSandbox,
  examineSettings,
  examineTemporal,
  examineTracing,
} from "./host-findings.ts";
import { examineLimits } from "./limit-findings.ts";
import { examineAudit, examinePolicy } from "./policy-findings.ts";
import { examineRateLimit } from "./rate-limit.ts";
import { examineRig, examineSigning } from "./rig-findings.ts";

const settingsOfContainers = (settings: Settings | undefined): Settings | undefined =>
  settings?.runs.executor === "container" ? settings : undefined;

export async function diagnose(
  host: Host,
  subjects: readonly Subject[] = [],
): Promise<{ ok: boolean; checks: Finding[] }> {
  const checks: Finding[] = [];
  let settings: Settings | undefined;
  let rigs: Rig[] = [];
  let hasProjects = false;

  /** `fix` is for a failure that brings no hint of its own. */
  async function examine(name: string, fix: string, look: () => Result | Promise<Result>): Promise<void> {
    try {
      checks.push({ name, ...(await look()) });
    } catch (error) {
      checks.push({ name, ...bad(explain(error).message, error instanceof SlipwayError ? error.hint : fix) });
    }
  }

  const { state } = host.paths;
  const writable = `Make ${state} a folder that you can write to, or set SLIPWAY_HOME.`;
  if (existsSync(state) && isDiskFull(state))
    checks.push({ name: "disk", ...bad(`${state} is on a full disk`, "Free some space.") });
  await examine("git", "Install git.", async () => good(await requireGit(host.env)));
  await examine("node", "Install Node.js.", () => atLeast("Node.js", process.versions.node, "20"));
  await examine("settings", `Make ${host.paths.settings} a file that you can read.`, async () => {
    settings = await loadSettings(host);
    return examineSettings(host, settings);
  });
  const contained = settingsOfContainers(settings);
  await examine("sandbox", writable, async () => {
    const result = await examineSandbox(host, settings);
    if (!contained) return result;
    return good(`${result.message}; only agents and projects need it`, result.hint);
  });
  if (contained) await examine("container", writable, async () => good(await describeEngine(host, contained)));
  // Settings that cannot be read have their own finding.
  const read = settings;
  if (read) await examine("limits", writable, async () => ({ ok: true, ...(await examineLimits(host, read)) }));
  await examine("overlay", writable, () => examineOverlay(host, settings));
  await examine("tracing", writable, () => examineTracing(host, settings));
  await examine("git-lfs", "Install git-lfs.", () =>
    good(findProgram("git-lfs", host.env.PATH) ?? "not installed; only repositories that use Git LFS need it"),
  );
  await examine("database", writable, async () => {
    const result = await examineDatabase(host);
    rigs = hasDatabase(host) ? allRigs(host) : [];
    hasProjects = hasDatabase(host) && listProjects(host, { limit: 1 }).length > 0;
    return result;
  });
  await examine("chromium", INSTALL_CHROMIUM, () => examineChromium(host, hasProjects));
  const [temporal, handsOut] = [read?.temporal, read?.runs.executor === "temporal"];
  if (temporal && (handsOut || temporal.serve_url || rigs.length === 0))
    await examine("temporal", `Correct ${host.paths.settings}.`, () => examineTemporal(host, temporal, handsOut, rigs));
  const server = temporal?.serve_url;
  if (server)
    await examine("serve", `Correct ${host.paths.settings}.`, async () => {
      await probeServe(host, server);
      return good(`${server} takes this shell's token`);
    });
  if (read)
    for (const subject of subjects)
      await examine(subject.name, `Correct ${host.paths.settings}.`, () => subject.examine(host, read));
  if (read) checks.push(...(await examineHooks(host, read, rigs)));
  for (const rig of rigs) {
    const fix = `Run \`slipway rig sync ${shellWord(rig.name)}\`.`;
    await examine(`rig ${rig.name}`, fix, () => examineRig(host, rig, settings));
    // A rig that cannot be read has just been named.
    const stale = await bind(host, rig).then(examinePolicy).catch(ignore("a finding of its own reports it"));
    if (stale) checks.push({ name: `policy ${rig.name}`, ...stale });
    const audit = examineAudit(host, rig);
    if (audit) checks.push({ name: `audit ${rig.name}`, ...audit });
    if (contained)
      await examine(`image ${rig.name}`, fix, async () => good(await describeImage(await bind(host, rig), contained)));
    if (settings?.landing.sign)
      await examine(`signing ${rig.name}`, fix, async () => examineSigning(await bind(host, rig)));
    const site = settings && (await siteAt(host, rig.url));
    const limit = site && examineRateLimit(host, rig);
    if (limit) checks.push({ name: `rate limit ${rig.name}`, ...limit });
    if (site && limit?.ok !== false)
      await examine(`forge ${rig.name}`, fix, async () => examineForge(await bind(host, rig), site));
  }
  return { ok: checks.every(({ ok }) => ok), checks };
}
