// Each step in a container of its own, from the image that the policy names. docs/containers.md says it in words.

import { closeSync, existsSync, openSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fault } from "../../../host/errors.ts";
import { realPath, uniqueName } from "../../../host/files/files.ts";
import { digest } from "../../../host/values/text.ts";
import type { Binding } from "../../../rigs/binding.ts";
import type { RecordedEnvironment } from "../../../rigs/environment.ts";
import { localPaths } from "../../../rigs/network-settings.ts";
import { withBridge } from "../../allowlist/bridge.ts";
import { proxyingLists, type StepProxy } from "../../allowlist/proxied-step.ts";
import { secretsOf } from "../../output/secrets.ts";
import type { Executor, RunStep, Stage, Step, StepOptions, StepResult } from "../executor.ts";
import { fillHome } from "../home.ts";
import { gitArguments, INSIDE, PLACE, PROXY } from "../inside.ts";
import { TEMPORARY } from "../mounts.ts";
import { scriptOf } from "../script.ts";
import { hiddenPaths } from "../sight.ts";
import { makePrivatePaths, refuseHostList, stageFile, stepEnvironment } from "../step-environment.ts";
import { type Stdio, supervise } from "../supervise.ts";
import { generatedEtc, librariesOf, USER } from "../system.ts";
import { type ContainerSettings, describeLimits, type Engine, imageId, openEngine } from "./engine.ts";
import { type Bind, bindsOf, grantBinds, mountArgument } from "./mounts.ts";
import { initScript, limitHit, REPORT, SCRIPT, startContainer } from "./run.ts";
import { containerName, homeLabel, sweepContainers } from "./sweep.ts";

const FOLDER = "/slipway/node";

interface LentNode {
  readonly binds: readonly Bind[];
  /** Starts it inside, whatever C library the image has. */
  readonly command: readonly string[];
}

async function lendNode(path: string): Promise<LentNode> {
  const libraries = await librariesOf(process.execPath, path);
  const inside = (file: string): string => `${FOLDER}/${basename(file)}`;
  const loader = libraries.find((file) => /^ld[-.\d]/.test(basename(file)));
  return {
    binds: [process.execPath, ...libraries].map((source) => ({ source, target: inside(source) })),
    command: [...(loader ? [inside(loader), "--library-path", FOLDER] : []), inside(process.execPath)],
  };
}

export interface Containers {
  readonly binding: Binding;
  readonly settings: ContainerSettings;
  readonly recorded: RecordedEnvironment;
  readonly granted: readonly string[];
}

interface Ready extends Containers {
  readonly engine: Engine;
  readonly id: string;
}

const CONFINEMENT = [
  ...["--rm", "--pull=never", "--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", "--ipc=private"],
  // Relabelling for SELinux would change the rig's own files.
  ...["--security-opt=label=disable", "--userns=host", "--hostname=localhost", "--log-driver=none"],
  ...["--entrypoint=/bin/sh", "--no-healthcheck", "--init=false", "--stop-timeout=0"],
  // Browsers and databases need more than the usual 64 MB. Only what is used counts as memory.
  "--shm-size=2g",
];

/** What Podman would add by default, or from containers.conf. */
const PODMAN = [
  ...["--read-only-tmpfs=false", "--http-proxy=false", "--env-host=false", "--image-volume=ignore"],
  ...["--no-hosts", "--passwd=false", "--pid=private", "--systemd=false", "--sdnotify=ignore"],
];

/** The ids that make a step's files the user's own on the host. */
const idsFor = ({ isRootless }: Engine): [number, number] =>
  isRootless ? [0, 0] : [process.getuid?.() ?? 0, process.getgid?.() ?? 0];

function engineArguments({ binding, engine, settings: { memory, processes } }: Ready): string[] {
  const bytes = memory && Math.round(memory);
  return [
    ...CONFINEMENT,
    ...(engine.name === "podman" ? PODMAN : []),
    ...(engine.name === "podman" && (memory || processes) ? ["--cgroups=enabled"] : []),
    ...[`--label=${homeLabel(binding.host)}`, `--user=${idsFor(engine).join(":")}`],
    ...(bytes ? [`--memory=${bytes}`, `--memory-swap=${bytes}`] : []),
    ...(processes ? [`--pids-limit=${processes}`] : []),
  ];
}

async function openStage(ready: Ready, stage: Stage): Promise<RunStep> {
  const { binding, engine, granted, settings, id } = ready;
  // The image brings its own toolchains and locales.
  const recorded = { ...ready.recorded, toolchains: {}, preferences: { ...ready.recorded.preferences, locale: {} } };
  const own = makePrivatePaths(stage, recorded);
  fillHome(own.home, { ...ready, userHome: binding.host.paths.userHome });
  const root = stage.kind === "workspace" ? realPath(stage.folder) : PLACE;
  const [uid, gid] = idsFor(engine);
  const { passwd = "", group = "", hosts = "" } = generatedEtc(INSIDE.home, String(uid), String(gid));
  const ownHosts = stageFile(stage, "hosts", hosts);
  const fixed: Bind[] = [
    ...TEMPORARY.map((target) => ({ source: own.tmp, target, isWritable: true })),
    { source: own.home, target: INSIDE.home, isWritable: true },
    { source: stage.folder, target: root, isWritable: true },
    { source: stageFile(stage, "passwd", passwd), target: "/etc/passwd" },
    { source: stageFile(stage, "group", group), target: "/etc/group" },
    ...bindsOf(await gitArguments(ready, stage, root, stageFile(stage, "blank", ""))),
  ];

  function bindsFor({ network }: Step): Bind[] {
    const shown = [...granted, ...(stage.shown ?? []), ...(network ? localPaths(recorded.network) : [])];
    return [
      ...fixed,
      ...grantBinds(shown, hiddenPaths(binding), fixed, stage.scratch),
      { source: network === true && existsSync("/etc/hosts") ? "/etc/hosts" : ownHosts, target: "/etc/hosts" },
      ...(network === true ? [{ source: own.npmrc, target: INSIDE.npmrc }] : []),
    ];
  }

  async function launch(step: Step, options: StepOptions, proxy?: StepProxy): Promise<StepResult> {
    const env = {
      USER: USER.name,
      LOGNAME: USER.name,
      ...stepEnvironment(recorded, stage, step, INSIDE),
      ...proxy?.environment(PROXY),
      // The image's own stays.
      PATH: undefined,
    };
    const node = proxy && (await lendNode(recorded.path));
    const run = node ? withBridge(scriptOf(step), node.command, PROXY) : scriptOf(step);
    const isMerged = options.stdout === undefined;
    const script = join(stage.scratch, `step-${uniqueName()}`);
    const reportFile = `${script}.report`;
    writeFileSync(script, initScript(run, env, isMerged), { mode: 0o600 });
    const report = openSync(reportFile, "a+", 0o600);

    function start(stdio: Stdio) {
      const binds = [
        ...bindsFor(step),
        ...(node ? [...node.binds, { source: proxy.folder, target: PROXY }] : []),
        { source: script, target: SCRIPT },
        { source: reportFile, target: REPORT, isWritable: true },
      ];
      const args = [
        ...engineArguments(ready),
        ...binds.map(mountArgument),
        ...(options.input === undefined ? [] : ["--interactive"]),
        ...[`--network=${step.network === true ? "host" : "none"}`, `--workdir=${root}`, id, SCRIPT],
      ];
      return startContainer({ engine, name: containerName(), args, report, isMerged }, stdio);
    }

    try {
      const result = await supervise({ ...options, step, scratch: stage.scratch, path: recorded.path, start });
      const limit = limitHit(report, settings);
      return limit && (result.kind === "exited" || result.kind === "timed-out") ? { ...result, limit } : result;
    } finally {
      closeSync(report);
      for (const file of [script, reportFile]) rmSync(file, { force: true });
    }
  }

  return proxyingLists(recorded.network, stage.scratch, launch);
}

function refuseNoImage(): never {
  throw fault(
    "no_image",
    'This host runs checks in containers (executor = "container"), and the policy names no image.',
    'Put a line such as `image = "node:22"` at the top of slipway.toml, and land that with `slipway land --adopt-policy`.',
  );
}

/** It runs nothing until `forPolicy` has given it an image. `sandbox` is for what needs the host's own programs. */
export function containerExecutor(containers: Containers, sandbox: () => Promise<Executor>): Executor {
  const { binding, settings, recorded, granted } = containers;
  const waiting: Executor = {
    name: "container",
    confinement: settings.engine,
    overlays: false,
    // No program of the host's is in sight.
    path: "",
    grants: digest([recorded.network, recorded.granted, granted, recorded.preferences].filter(Boolean)),
    secrets: secretsOf(recorded),
    sealed: granted.length === 0,
    admit: refuseNoImage,
    open: refuseNoImage,
    async forPolicy({ image, hasBuiltIns }) {
      if (hasBuiltIns) return sandbox();
      if (image === undefined) refuseNoImage();
      const engine = await openEngine(settings, recorded);
      const [id] = await Promise.all([imageId(engine, image), sweepContainers(binding.host, engine)]);
      return {
        ...waiting,
        confinement: [engine.name, `image ${image} ${id.slice(0, 12)}`, ...describeLimits(settings)].join(", "),
        image: { name: image, id },
        // Elsewhere the engine is in a virtual machine, which the proxy's socket does not reach.
        admit: (step) => (process.platform === "linux" ? undefined : refuseHostList("container", step)),
        open: (stage) => openStage({ ...containers, engine, id }, stage),
      };
    },
  };
  return waiting;
}
