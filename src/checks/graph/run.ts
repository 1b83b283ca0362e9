// One attempt at a graph: the toolchain step once, if anything is due, and each check as soon as it has what it needs.
import { ignore } from "../../host/debug.ts";
import { digest } from "../../host/values/text.ts";
import type { RecordedRun } from "../../store/queue/trials.ts";
import type { VerdictRecord } from "../../store/queue/verdicts.ts";
import { keepsInstall, leftByFailedPolicy } from "../caches/failed-policy.ts";
import { heldIn, standInForToolchain, useOf } from "../caches/restore.ts";
import type { Layer } from "../layers/layer.ts";
import { TOOLCHAIN } from "../policy/types.ts";
import { madeReads } from "../reads/made.ts";
import type { Attempt } from "../rewrites/referee.ts";
import { outcomeOfError, type Trial, timed } from "../steps.ts";
import type { Reads } from "../trace/trace.ts";
import type { Outcome } from "../trial-types.ts";
import { distrustsCaches } from "../verdicts/history.ts";
import { pathChanged, reusedRun, whyRun } from "../verdicts/reasons.ts";
import { compareMade } from "./compare.ts";
import type { Group } from "./expand.ts";
import { type Ground, openGround } from "./ground.ts";
import { keep } from "./kept.ts";
import { type Output, type Outputs, outputsIn } from "./outputs.ts";
import {
  type GraphPlan,
  isFlaky,
  makersOf,
  nameForOutputs,
  type Planned,
  type PlannedCheck,
  passesOf,
  standingFor,
  standingPasses,
  verdictsOn,
} from "./plan.ts";
import { basisOfReads, endPasses, record, recordRuns, whyWhole } from "./record.ts";
import { feedsCaches, saveGraphCaches } from "./save.ts";
import { type Done, runJob } from "./step.ts";
import { takeTurns } from "./turns.ts";

/** A check's own npm or Node would read the dated logs and caches that a maker's left, and so never stand. */
const NO_LITTER = { npm_config_logs_max: "0", npm_config_update_notifier: "false", NODE_DISABLE_COMPILE_CACHE: "1" };

const AFTER_FAILED_POLICY: Reads = {
  paths: new Map(),
  git: true,
  unaccounted: "it built on a failed policy's install",
};

interface Passed extends Output {
  /** It or a maker changed tracked files. Whether that may stand depends on the target, so no pass is kept. */
  readonly followsRewrite: boolean;
}

interface Start {
  readonly ground: Ground;
  readonly outputs: Outputs;
  /** The toolchain step's. */
  readonly layers: readonly Layer[];
  readonly followsRewrite: boolean;
}

/** The passes of all that a group needs. */
interface Needs {
  readonly passes: readonly Passed[];
  readonly name: string;
}

function once<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const values = new Map<Key, Value>();
  return (key) => (values.has(key) ? values : values.set(key, work(key))).get(key) as Value;
}

function outcomeOfAll(outcomes: readonly Outcome[], isCancelled: boolean): Outcome {
  const failed = outcomes.filter((outcome) => outcome.kind === "failed");
  const [first] = failed;
  if (isCancelled) return { kind: "cancelled" };
  if (!first) return outcomes.find((outcome) => "error" in outcome) ?? { kind: "passed" };
  return failed.length > 1 ? { ...first, failures: failed.map(({ check, summary }) => ({ check, summary })) } : first;
}

export async function runGraph(given: Trial, plan: GraphPlan): Promise<Attempt> {
  const ended = new AbortController();
  const trial: Trial = { ...given, signal: AbortSignal.any([given.signal, ended.signal]) };
  const { policy } = trial;
  const fresh = !plan.reuse.caches || [plan.toolchain, ...plan.checks].some(({ history }) => distrustsCaches(history));
  const makerEnv = plan.toolchain.isTraced ? NO_LITTER : {};
  const [runs, outcomes] = [new Map<string, readonly RecordedRun[]>(), new Map<string, Outcome>()];
  const [flaky, made] = [new Set<string>(), new Map<Planned, Passed>()];
  const [inTurn, reasonFor] = [takeTurns(trial.inSlot), whyRun(plan.occasion, plan.reuse, plan.index)];
  let ground: Ground | undefined;
  const mayUseCaches = plan.wanted.length > 0 && !standingPasses(plan);
  const heldCaches = (): string =>
    digest(heldIn(trial.slots).flatMap(({ name, isInstalled, paths }) => (isInstalled || !paths[0] ? [] : [name])));

  /** An output is only the difference from the build caches below it, and may look older to `make` than a later one. */
  const fitsCaches = ({ group }: PlannedCheck, pass: VerdictRecord | undefined): pass is VerdictRecord =>
    pass !== undefined && (!group.isNeeded || pass.basis.caches === heldCaches());

  function note(name: string, outcome: Outcome): undefined {
    outcomes.set(name, outcome);
    if ("error" in outcome) ended.abort();
  }

  function noteDone(name: string, done: Done, reason: string, isNeeded: boolean): boolean {
    runs.set(
      name,
      done.runs.map((run) => ({ ...run, reason })),
    );
    if (isNeeded || trial.manner.isSurvey) trial.rewrites.push(...done.rewrites);
    note(name, done.outcome);
    return done.outcome.kind === "passed";
  }

  async function runToolchain(): Promise<Start | undefined> {
    const { toolchain } = plan;
    ground = await timed(trial, "checkout", () => openGround(trial, plan.index, fresh ? [] : plan.wanted));
    const outputs = outputsIn(trial, ground.scratch);
    const stands = passesOf(toolchain).length > 0 && !fresh;
    const isSkipped = policy.toolchain?.skipOnCacheHit && !trial.manner.isSurvey && standInForToolchain(trial.slots);
    if (!policy.toolchain || isSkipped) {
      if (isSkipped) runs.set(TOOLCHAIN, [{ step: TOOLCHAIN, verdict: "skipped", durationMs: 0, log: null }]);
      if (!stands) await record(plan, toolchain, { verdict: "passed", log: null, fresh, basis: {} });
      return { ground, outputs, layers: [], followsRewrite: false };
    }
    const step = { ...policy.toolchain, name: TOOLCHAIN, retries: 0 };
    const isTraced = toolchain.isTraced && !stands;
    const done = await runJob(trial, ground, { step, layers: [], env: makerEnv, isTraced, isCaptured: true });
    const hasPassed = noteDone(TOOLCHAIN, done, "a check needs its files", true);
    const followsRewrite = done.rewrites.length > 0;
    // The step may not read again what made those files, and that has not landed.
    const isBorrowed = heldIn(trial.slots).some(({ ofFailedPolicy }) => ofFailedPolicy);
    const basis = isTraced
      ? basisOfReads(plan, isBorrowed ? AFTER_FAILED_POLICY : done.reads, [])
      : (toolchain.history.at(-1)?.basis ?? {});
    await recordRuns(plan, toolchain, done, { basis, fresh, isSound: !stands && !followsRewrite, contradicts: true });
    // An untraced check's pass does not name the toolchain step's, and its `inputs` carry it to other trees.
    for (const check of done.outcome.kind === "failed" ? plan.checks : [])
      if (!check.isTraced) await record(plan, check, { verdict: "unreached", log: null, fresh, basis: {} });
    const layer = hasPassed && (await done.bench.capture());
    return layer ? { ground, outputs, layers: [layer], followsRewrite } : undefined;
  }

  const start = once<void, Promise<Start | undefined>>(() =>
    runToolchain().catch((error: unknown) => note(TOOLCHAIN, outcomeOfError(error))),
  );

  const needsOf = once(async ({ needs }: Group): Promise<Needs | undefined> => {
    const all = await Promise.all(plan.checks.filter(({ group }) => needs.includes(group)).map(settle));
    const passes = all.filter((pass) => pass !== undefined);
    return passes.length === all.length
      ? { passes, name: nameForOutputs(passes.map(({ basis }) => basis)) }
      : undefined;
  });

  function reuse({ name }: PlannedCheck, pass: VerdictRecord): Passed {
    runs.set(name, [reusedRun(name, pass)]);
    return { basis: pass.basis, followsRewrite: false };
  }

  async function run(check: PlannedCheck, started: Start, needs: Needs): Promise<Passed | undefined> {
    const { name, group, each, isTraced } = check;
    if (trial.signal.aborted) return undefined;
    const layers = [...started.layers, ...(await started.outputs.needed(needs.passes))];
    const makers = { ...makersOf(plan, check, needs.name), caches: heldCaches() };
    const follows = started.followsRewrite || needs.passes.some(({ followsRewrite }) => followsRewrite);
    const { pass, difference } = isTraced ? await compareMade(plan, check, started.ground.viewOf(layers)) : {};
    if (fitsCaches(check, pass)) {
      if (!follows) await record(plan, check, { ...pass, basis: { ...pass.basis, ...makers } });
      return { ...reuse(check, pass), followsRewrite: follows };
    }
    const reason = difference ? pathChanged(difference) : await reasonFor({ ...check, check: group.check });
    const contradicts = fresh || !difference || verdictsOn(plan, check, needs.name).length > 0;
    const isCaptured = group.isNeeded || feedsCaches(trial, started.layers);
    const env = { ...(group.isNeeded && makerEnv), ...(each !== undefined && { SLIPWAY_EACH: each }) };
    const step = { ...group.check, name };
    const done = await runJob(trial, started.ground, { step, layers, env, isTraced, isCaptured });
    const hasPassed = noteDone(name, done, reason, group.isNeeded);
    const isExact = (hasPassed || done.outcome.kind === "failed") && done.reads && !whyWhole(done.reads);
    const reads = isExact ? await madeReads(done.view, done.reads.paths) : undefined;
    const captured = hasPassed ? await done.bench.capture() : undefined;
    const layer = captured && (await started.outputs.take(captured));
    await done.bench.close();
    const kept = await keep(trial, started.ground.scratch, { reads, output: group.isNeeded ? layer : undefined });
    const own = basisOfReads(plan, done.reads, kept.files);
    const basis = { ...own, ...(own.whole ? { caches: makers.caches } : makers), ...kept.basis };
    const followsRewrite = follows || done.rewrites.length > 0;
    await recordRuns(plan, check, done, { basis, fresh, isSound: !followsRewrite, contradicts });
    return hasPassed ? made.set(check, { basis, layer, followsRewrite }).get(check) : undefined;
  }

  async function decide(check: PlannedCheck): Promise<Passed | undefined> {
    const { name, group, flaw } = check;
    if (flaw) {
      runs.set(name, [{ step: name, verdict: "failed", durationMs: 0, log: null, reason: "its `each` is at fault" }]);
      return note(name, { kind: "failed", check: name, summary: flaw });
    }
    const needs = await needsOf(group);
    if (!needs) return undefined;
    let pass = standingFor(plan, check, needs.name);
    const started = pass && !(group.isNeeded && mayUseCaches) ? undefined : await start();
    if (started) pass = standingFor(plan, check, needs.name);
    if (started && !fitsCaches(check, pass)) pass = undefined;
    const passed = pass ? reuse(check, pass) : started && (await inTurn(() => run(check, started, needs)));
    if (isFlaky(plan, check, needs.name)) flaky.add(name);
    return passed;
  }

  const settle: (check: PlannedCheck) => Promise<Passed | undefined> = once((check) =>
    decide(check).catch((error: unknown) => note(check.name, outcomeOfError(error))),
  );

  async function save(started: Start): Promise<void> {
    try {
      await saveGraphCaches(
        trial,
        started,
        plan.checks.flatMap((check) => made.get(check) ?? []),
      );
    } catch (error) {
      // A cache path can be refused after the checks have passed. Reusing those passes would skip the refusal.
      for (const step of [plan.toolchain, ...made.keys()])
        await endPasses(plan, step, { verdict: "unreached", log: null, fresh });
      throw error;
    }
  }

  async function saveInstall(): Promise<void> {
    const started = await start();
    if (started && (await keepsInstall(trial, trial.slots))) await saveGraphCaches(trial, started);
  }

  const names = [TOOLCHAIN, ...plan.checks.map(({ name }) => name)];
  const outcome = (): Outcome =>
    outcomeOfAll(
      names.flatMap((name) => outcomes.get(name) ?? []),
      given.signal.aborted,
    );
  try {
    // Only a run makes a failed policy's install this tree's own, even if every pass stands.
    const installs = trial.only?.includes(TOOLCHAIN) || (await leftByFailedPolicy(trial, plan.wanted)).length > 0;
    await Promise.all([...plan.checks.map(settle), installs && start()]);
    const started = ground && outcome().kind === "passed" && (await start());
    if (started) await save(started);
    else if (ground && outcome().kind === "failed") await saveInstall().catch(ignore("the failure stands without it"));
  } finally {
    await timed(trial, "cleanup", async () => ground?.close());
  }
  return {
    outcome: outcome(),
    runs: names.flatMap((name) => runs.get(name) ?? []),
    rewrites: trial.rewrites,
    caches: trial.slots.map(useOf),
    timings: trial.timings,
    flaky: [...flaky],
  };
}
