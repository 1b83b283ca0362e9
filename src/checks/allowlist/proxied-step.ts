// Running a step that has a list of hosts: what an executor needs around a private network namespace.
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { explain } from "../../host/errors.ts";
import { makeFolder, uniqueName } from "../../host/files/files.ts";
import type { Environment } from "../../host/host.ts";
import { SOCKET_PATH_BYTES } from "../../host/paths.ts";
import { type NetworkSettings, npmrcText, withoutProxies } from "../../rigs/network-settings.ts";
import type { RunStep, Step, StepOptions, StepResult } from "../executors/executor.ts";
import { BRIDGE_FILE, BRIDGE_PORT, BRIDGE_SOURCE, SOCKET_FILE } from "./bridge.ts";
import { directHosts, spellEntry } from "./host-list.ts";
import type { ProxyServer } from "./proxy-server.ts";
import { withRefusals } from "./refusals.ts";

export interface ProxyRequest {
  readonly hosts: readonly string[];
  /** The rig's recorded settings. */
  readonly network: NetworkSettings;
  readonly scratch: string;
  /** Gets a last line that names the refused hosts. */
  readonly output: StepOptions["output"];
}

export interface StepProxy {
  /** The step must be able to read it. It holds the socket, the bridge and npm's settings. */
  readonly folder: string;
  /** Variables to put over the step's own, given the path at which the step sees `folder`. */
  environment(folder: string): Environment;
}

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy", "npm_config_proxy", "npm_config_https_proxy"];

const inBothCases = (names: readonly string[], value: string): Environment =>
  Object.fromEntries(names.flatMap((name) => [name, name.toUpperCase()]).map((name) => [name, value]));

function proxyVariables(hosts: readonly string[]): Environment {
  const url = `http://127.0.0.1:${BRIDGE_PORT}`;
  return {
    ...inBothCases(PROXY_VARIABLES, url),
    // With a loopback host on the list, the bridge tells the step's own servers from the host's.
    ...inBothCases(["no_proxy"], directHosts(hosts)),
    YARN_HTTP_PROXY: url,
    YARN_HTTPS_PROXY: url,
    NODE_USE_ENV_PROXY: "1",
  };
}

async function startServer({ hosts, network }: ProxyRequest, folder: string): Promise<ProxyServer> {
  const { startProxyServer } = await import("./proxy-server.ts");
  writeFileSync(join(folder, BRIDGE_FILE), BRIDGE_SOURCE);
  const path = join(folder, SOCKET_FILE);
  if (Buffer.byteLength(path) <= SOCKET_PATH_BYTES) return startProxyServer(hosts, network, path);
  const link = `/tmp/slipway-${uniqueName()}`;
  symlinkSync(folder, link);
  return startProxyServer(hosts, network, join(link, SOCKET_FILE)).finally(() => rmSync(link));
}

/** The proxy lives as long as `run`, which starts the step through `withBridge`, with no other way out. */
export async function throughProxy(
  given: ProxyRequest,
  run: (proxy: StepProxy) => Promise<StepResult>,
): Promise<StepResult> {
  const request = { ...given, hosts: given.hosts.map(spellEntry) };
  const folder = join(request.scratch, `proxy-${uniqueName()}`);
  let server: ProxyServer | undefined;
  try {
    const npmrc = npmrcText(withoutProxies(request.network.npmrc));
    writeFileSync(join(makeFolder(folder), "npmrc"), npmrc);
    server = await startServer(request, folder);
    const environment = (seen: string): Environment => ({
      ...(npmrc && { NPM_CONFIG_USERCONFIG: join(seen, "npmrc") }),
      ...proxyVariables(request.hosts),
    });
    const result = await run({ folder, environment });
    // The bridge greets the proxy before the step's command starts.
    if (result.kind !== "exited" || server.wasReached()) return withRefusals(result, server.refused(), request.output);
    return {
      kind: "lost",
      reason: "the bridge to the proxy for its list of hosts did not start. Its log may say why.",
    };
  } catch (error) {
    if (server) throw error;
    return { kind: "lost", reason: `the proxy for its list of hosts did not start: ${explain(error).message}` };
  } finally {
    await server?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

type Launch = (step: Step, options: StepOptions, proxy?: StepProxy) => Promise<StepResult>;

/** Gives `launch` a proxy for each step that has a list of hosts. */
export const proxyingLists =
  (network: NetworkSettings, scratch: string, launch: Launch): RunStep =>
  (step, options) => {
    if (typeof step.network === "boolean") return launch(step, options);
    const request = { hosts: step.network, network, scratch, output: options.output };
    return throughProxy(request, (proxy) => launch(step, options, proxy));
  };
