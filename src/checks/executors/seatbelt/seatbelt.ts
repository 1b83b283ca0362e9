// The sandbox on macOS, through sandbox-runtime: what a step sees there. docs/macos.md says the same in words.

import { lstatSync, rmSync, symlinkSync } from "node:fs";
import { delimiter } from "node:path";
import { explain, fault, SlipwayError } from "../../../host/errors.ts";
import { makeFolder, realPath, uniqueName } from "../../../host/files/files.ts";
import type { Host } from "../../../host/host.ts";
import { digest, shellWord } from "../../../host/values/text.ts";
import type { Binding } from "../../../rigs/binding.ts";
import type { RecordedEnvironment } from "../../../rigs/environment.ts";
import { npmrcText, withoutProxies } from "../../../rigs/network-settings.ts";
import type { Settings } from "../../../settings/settings.ts";
import { directHosts, spellEntry } from "../../allowlist/host-list.ts";
import { withRefusals } from "../../allowlist/refusals.ts";
import { secretsOf } from "../../output/secrets.ts";
import type { Executor, RunStep, Stage, Step } from "../executor.ts";
import { fillHome } from "../home.ts";
import { scriptOf } from "../script.ts";
import { readOnlyFiles, sightOf } from "../sight.ts";
import { makePrivatePaths, stageFile, stepEnvironment } from "../step-environment.ts";
import { type Stdio, supervise } from "../supervise.ts";
import { NAME_FILES, RESOLVER_FILES } from "../system.ts";
import { stageGit } from "./git.ts";
import { requireRuntimePrograms, runtimeConfinement } from "./host.ts";
import { startWrapped, stepScript } from "./start.ts";
import { type Confinement, type Wrapped, wrapScript } from "./wrap.ts";

interface Sandbox {
  readonly binding: Binding;
  readonly settings: Settings;
  readonly recorded: RecordedEnvironment;
  readonly granted: readonly string[];
}

/** Set inside, over the library's own. It would send no private address to its proxy, even one on the list. */
function variablesFor(network: Step["network"], tmp: string): string {
  const own = `TMPDIR=${shellWord(tmp)}`;
  if (typeof network === "boolean") return own;
  const direct = directHosts(network);
  const yarn = 'YARN_HTTP_PROXY="$HTTP_PROXY" YARN_HTTPS_PROXY="$HTTP_PROXY"';
  return `${own} no_proxy=${direct} NO_PROXY=${direct} NODE_USE_ENV_PROXY=1 ${yarn}`;
}

async function openStage(sandbox: Sandbox, given: Stage): Promise<RunStep> {
  const { binding, settings, recorded } = sandbox;
  const stage = { ...given, folder: realPath(given.folder), scratch: realPath(makeFolder(given.scratch)) };
  const own = makePrivatePaths(stage, recorded);
  fillHome(own.home, { ...sandbox, userHome: binding.host.paths.userHome });
  const direct = npmrcText(withoutProxies(recorded.network.npmrc));
  const directNpmrc = stageFile(stage, "npmrc-direct", direct);
  const readOnly = readOnlyFiles(stage, stage.folder);
  const git = await stageGit(binding, stage, recorded.path);
  const { shown, hidden, forNetwork } = sightOf(sandbox);
  const writable = [stage.folder, own.home, own.tmp, ...git.writable];
  // Programs make Unix sockets in `TMPDIR`, and a socket's path may have only 104 bytes.
  const tmp = `/tmp/slipway-${uniqueName()}`;

  function confinementOf(network: Step["network"]): Confinement {
    const online = network === true ? [...RESOLVER_FILES, own.npmrc] : [directNpmrc];
    const more = network ? [...online, ...forNetwork()] : [];
    return {
      shown: [...shown, tmp, ...NAME_FILES, ...git.shown, ...more, ...(stage.shown ?? [])],
      hidden,
      writable,
      fixed: [...git.fixed, ...readOnly],
      sockets: writable,
      network,
      loopback: settings.sandbox.host_loopback,
      path: recorded.path,
      proxies: recorded.network.variables,
    };
  }

  const launch: RunStep = async (step, options) => {
    const network = typeof step.network === "boolean" ? step.network : step.network.map(spellEntry);
    let wrapped: Wrapped;
    try {
      // On Linux the library would leave a missing folder out, and run the step in an empty one.
      for (const folder of writable) lstatSync(folder);
      const script = stepScript(stage.folder, variablesFor(network, tmp), scriptOf(step));
      wrapped = await wrapScript(binding.host, confinementOf(network), script);
    } catch (error) {
      if (error instanceof SlipwayError) throw error;
      return { kind: "lost", reason: explain(error).message };
    }
    const env = {
      USER: binding.host.env.USER,
      LOGNAME: binding.host.env.USER,
      ...(typeof network !== "boolean" && direct && { NPM_CONFIG_USERCONFIG: directNpmrc }),
      ...stepEnvironment(recorded, stage, step, own),
      PATH: [...git.programs, recorded.path].join(delimiter),
    };
    const start = (stdio: Stdio) => startWrapped(wrapped.command, env, stdio);
    const result = await supervise({ ...options, step, scratch: stage.scratch, path: recorded.path, start });
    return withRefusals(result, await wrapped.close(), options.output);
  };

  return async (step, options) => {
    if (options.signal?.aborted) return { kind: "cancelled" };
    symlinkSync(own.tmp, tmp);
    return launch(step, options).finally(() => rmSync(tmp, { force: true }));
  };
}

function refuseServices({ paths }: Host, { services, network }: Step): void {
  if (!services || network === true) return;
  throw fault(
    "network_not_enforceable",
    `The service "${services[0]?.name}" needs a loopback, which Seatbelt cannot keep private.`,
    `To let steps use this machine's, set host_loopback = true under [sandbox] in ${paths.settings}.`,
  );
}

export function seatbeltExecutor(sandbox: Sandbox): Executor {
  const { settings, recorded, granted } = sandbox;
  requireRuntimePrograms(recorded.path);
  const isMac = process.platform === "darwin";
  const lacksLoopback = isMac && !settings.sandbox.host_loopback;
  return {
    name: "sandbox",
    confinement: runtimeConfinement(settings),
    overlays: false,
    path: recorded.path,
    grants: digest([recorded, granted]),
    secrets: secretsOf(recorded),
    sealed: granted.length === 0 && !(isMac && settings.sandbox.host_loopback),
    lacksLoopback,
    sharesLoopback: isMac,
    // On Linux too, so that the same path is tried there.
    spendsPlaces: true,
    admit: (step) => (lacksLoopback ? refuseServices(sandbox.binding.host, step) : undefined),
    open: (stage) => openStage(sandbox, stage),
  };
}
