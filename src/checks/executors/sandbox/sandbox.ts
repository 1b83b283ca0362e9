// The default executor: what a step sees under bubblewrap. docs/trust.md says the same in words.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder, makeFolder, realPath } from "../../../host/files/files.ts";
import { digest } from "../../../host/values/text.ts";
import type { Binding } from "../../../rigs/binding.ts";
import type { RecordedEnvironment } from "../../../rigs/environment.ts";
import type { Settings } from "../../../settings/settings.ts";
import { withBridge } from "../../allowlist/bridge.ts";
import { proxyingLists, type StepProxy } from "../../allowlist/proxied-step.ts";
import { secretsOf } from "../../output/secrets.ts";
import {
  type Executor,
  inCommon,
  type RunStep,
  type Stage,
  type Step,
  type StepOptions,
  type StepResult,
} from "../executor.ts";
import { fillHome } from "../home.ts";
import { gitArguments, INSIDE, PLACE, PROXY } from "../inside.ts";
import { mountArguments, TEMPORARY } from "../mounts.ts";
import { scriptOf } from "../script.ts";
import { readOnlyFiles, sightOf } from "../sight.ts";
import { makePrivatePaths, stageFile, stepEnvironment } from "../step-environment.ts";
import type { Stdio } from "../supervise.ts";
import { generatedEtc, RESOLVER_FILES, USER } from "../system.ts";
import { type Bubblewrap, CONFINEMENT, overlayArguments, startSandbox, type Tracer } from "./bubblewrap.ts";
import { withProcessLimit } from "./process-limit.ts";
import { superviseSandbox, whyNoTrace } from "./tracing.ts";

interface Sandbox {
  readonly binding: Binding;
  readonly recorded: RecordedEnvironment;
  readonly bubblewrap: Bubblewrap;
  readonly granted: readonly string[];
  readonly processes?: number;
}

/** `undefined` when earlier steps have left nothing there. */
function overlayOn(layers: readonly string[] | undefined, upper: string, at: string): string[] | undefined {
  const [lowest, ...higher] = (layers ?? []).filter((folder) => listFolder(folder).length > 0);
  if (!lowest) return undefined;
  return overlayArguments(lowest, { lower: [], higher, upper, work: makeFolder(`${upper}-work`) }, at);
}

/** What a home starts with is the lowest layer, so it is no step's output and covers none. */
function homeArguments(sandbox: Sandbox, stage: Stage, own: string): string[] {
  const sources = { ...sandbox, userHome: sandbox.binding.host.paths.userHome };
  const higher = (stage.inherited?.home ?? []).filter((folder) => listFolder(folder).length > 0);
  if (higher.length === 0 && !stage.isCaptured) return ["--bind", fillHome(own, sources), INSIDE.home];
  const lowest = inCommon(stage, "home", () => fillHome(join((stage.common ?? stage).scratch, "first-home"), sources));
  return overlayArguments(lowest, { lower: [], higher, upper: own, work: makeFolder(`${own}-work`) }, INSIDE.home);
}

async function openStage(sandbox: Sandbox, stage: Stage): Promise<RunStep> {
  const { recorded, bubblewrap } = sandbox;
  const own = makePrivatePaths(stage, recorded);
  const blank = stageFile(stage, "blank", "");
  const writable = stage.kind === "workspace" ? realPath(stage.folder) : undefined;
  const root = writable ?? PLACE;
  const place = stage.overlay ? overlayArguments(stage.folder, stage.overlay, root) : ["--bind", stage.folder, root];
  const etc = Object.entries(generatedEtc(INSIDE.home)).map(([name, text]) => ({
    name,
    file: stageFile(stage, name, text),
  }));
  const readOnly = readOnlyFiles(stage, root);
  const tmp = overlayOn(stage.inherited?.tmp, own.tmp, INSIDE.tmp);
  const privateFolders = [
    // One top layer cannot be mounted twice.
    ...(tmp ? [...tmp, "--symlink", "../tmp", "/var/tmp"] : TEMPORARY.flatMap((folder) => ["--bind", own.tmp, folder])),
    ...homeArguments(sandbox, stage, own.home),
  ];
  // The host is surveyed while git answers.
  const [git, { shown, hidden, forNetwork }] = await Promise.all([
    gitArguments(sandbox, stage, root, blank),
    inCommon(stage, "sight", () => Promise.resolve(sandbox).then(sightOf)),
  ]);

  function argumentsFor({ network }: Step, proxy?: StepProxy): string[] {
    const more = network ? [...(proxy ? [process.execPath] : RESOLVER_FILES), ...forNetwork()] : [];
    const { mount, seal } = mountArguments({
      shown: [...shown, ...more, ...(stage.shown ?? [])],
      hidden,
      writable,
      blank,
    });
    const isHosts = (name: string): boolean => name === "hosts" && network === true && existsSync("/etc/hosts");
    return [
      ...CONFINEMENT,
      ...(network === true ? ["--share-net", "--ro-bind", own.npmrc, INSIDE.npmrc] : []),
      ...(proxy ? ["--ro-bind", proxy.folder, PROXY] : []),
      ...privateFolders,
      // Where a granted file is a link, as `/etc/hosts` is on NixOS, no link could be made over the generated one.
      ...etc
        .filter(({ name }) => !mount.includes(`/etc/${name}`))
        .flatMap(({ name, file }) => ["--ro-bind", isHosts(name) ? "/etc/hosts" : file, `/etc/${name}`]),
      ...mount,
      ...(writable ? [] : place),
      ...git,
      ...readOnly.flatMap((file) => ["--ro-bind", file, file]),
      ...seal,
      ...["--chdir", root],
    ];
  }

  function launch(step: Step, options: StepOptions, proxy?: StepProxy): Promise<StepResult> {
    const env = {
      USER: USER.name,
      LOGNAME: USER.name,
      ...stepEnvironment(recorded, stage, step, INSIDE),
      ...proxy?.environment(PROXY),
    };
    const command = proxy ? withBridge(scriptOf(step), [process.execPath], PROXY) : scriptOf(step);
    const run = withProcessLimit(command, sandbox.processes);
    const start = (stdio: Stdio, tracer?: Tracer) =>
      startSandbox(bubblewrap.program, argumentsFor(step, proxy), run, env, stdio, tracer);
    return superviseSandbox({ ...options, step, scratch: stage.scratch, path: recorded.path }, start);
  }

  return proxyingLists(recorded.network, stage.scratch, launch);
}

export function sandboxExecutor(
  binding: Binding,
  settings: Settings,
  recorded: RecordedEnvironment,
  granted: readonly string[],
  bubblewrap: Bubblewrap,
): Executor {
  const { processes } = settings.sandbox;
  return {
    name: "sandbox",
    confinement: processes ? `bubblewrap, ${processes} processes` : "bubblewrap",
    overlays: settings.sandbox.overlay && bubblewrap.noOverlay === undefined,
    path: recorded.path,
    grants: digest([recorded, granted]),
    secrets: secretsOf(recorded),
    sealed: granted.length === 0,
    whyNoTrace: () => whyNoTrace(binding.host, bubblewrap.program, recorded.path),
    admit() {},
    open: (stage) => openStage({ binding, recorded, bubblewrap, granted, processes }, stage),
  };
}
