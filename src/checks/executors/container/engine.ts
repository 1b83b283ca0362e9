// Podman or Docker, through its own command line: what it can enforce here, and which images it has.
import { fault } from "../../../host/errors.ts";
import type { Environment } from "../../../host/host.ts";
import { findProgram, type ProgramResult, runProgram } from "../../../host/processes/subprocess.ts";
import { formatSize } from "../../../host/values/size.ts";
import { clip, oneLine, shellWord } from "../../../host/values/text.ts";
import type { RecordedEnvironment } from "../../../rigs/environment.ts";
import type { Settings } from "../../../settings/settings.ts";

export type ContainerSettings = Settings["container"];
type Limit = "memory" | "processes";

export interface Engine {
  readonly name: ContainerSettings["engine"];
  readonly program: string;
  /** For the engine's own command. None of it reaches a step. */
  readonly env: Environment;
  /** Root in a rootless engine's container is the user on the host. */
  readonly isRootless: boolean;
  readonly enforces: Readonly<Record<Limit, boolean>>;
}

type Command = Pick<Engine, "program" | "env">;

/** The first is Podman's, the others are Docker's. */
interface Info {
  readonly host?: { cgroupVersion?: string; cgroupControllers?: string[]; security?: { rootless?: boolean } };
  readonly SecurityOptions?: string[];
  readonly MemoryLimit?: boolean;
  readonly PidsLimit?: boolean;
  readonly ServerErrors?: string[];
}

const LIMITS: readonly Limit[] = ["memory", "processes"];

export const askEngine = ({ program, env }: Command, args: readonly string[]): Promise<ProgramResult> =>
  runProgram(program, args, { env, timeoutMs: 60_000 });

const notWorking = (name: string, said: string): Error =>
  fault(
    "no_engine",
    `${name} does not work: ${clip(oneLine(said.trim()), 500) || "it gave no reason"}`,
    `Get \`${name} info\` to work, then run \`slipway rig sync\`.`,
  );

function abilitiesOf({ host, SecurityOptions, MemoryLimit, PidsLimit }: Info): Pick<Engine, "isRootless" | "enforces"> {
  if (!host) {
    const enforces = { memory: MemoryLimit === true, processes: PidsLimit === true };
    return { isRootless: SecurityOptions?.includes("name=rootless") ?? false, enforces };
  }
  const isRootless = host.security?.rootless ?? false;
  // Under cgroups v1, rootless Podman takes a limit and ignores it.
  const controllers = (isRootless && host.cgroupVersion === "v1" ? [] : host.cgroupControllers) ?? [];
  return { isRootless, enforces: { memory: controllers.includes("memory"), processes: controllers.includes("pids") } };
}

async function probe(name: Engine["name"], command: Command): Promise<Engine> {
  const { status, stdout, stderr } = await askEngine(command, ["info", "--format", "{{json .}}"]);
  if (status !== 0) throw notWorking(name, stderr);
  const info = JSON.parse(stdout) as Info;
  if (info.ServerErrors?.length) throw notWorking(name, info.ServerErrors.join(" "));
  return { name, ...command, ...abilitiesOf(info) };
}

const fit = new Map<string, Engine>();

/** The engine that the settings name, if it can enforce their limits. Only success is remembered. */
export async function openEngine(settings: ContainerSettings, recorded: RecordedEnvironment): Promise<Engine> {
  const name = settings.engine;
  const program = findProgram(name, recorded.path);
  if (!program) {
    const hint = `Install ${name} and run \`slipway rig sync\`, or set \`engine\` under [container] in config.toml.`;
    throw fault("no_engine", `${name} is not installed, or not on PATH.`, hint);
  }
  const env = { ...recorded.engine, PATH: recorded.path };
  const key = JSON.stringify([program, env, settings]);
  const engine = fit.get(key) ?? (await probe(name, { program, env }));
  const unmet = LIMITS.filter((limit) => settings[limit] !== undefined && !engine.enforces[limit]);
  if (unmet.length > 0) {
    throw fault(
      "limit_not_enforceable",
      `${name} cannot limit ${unmet.join(" or ")} on this host, as [container] in config.toml asks.`,
      "Give it the memory and pids controllers (a rootless engine needs cgroups v2), or take the limit out.",
    );
  }
  fit.set(key, engine);
  return engine;
}

/** Slipway never pulls: a policy must not make the host fetch what it likes with the user's logins. */
export async function imageId(engine: Engine, image: string): Promise<string> {
  const { status, stdout, stderr } = await askEngine(engine, ["image", "inspect", "--format", "{{.Id}}", "--", image]);
  if (status === 0) return stdout.trim().replace(/^sha256:/, "");
  if (!/image not known|no such (image|object)|reference format|must be lowercase/i.test(stderr)) {
    throw notWorking(engine.name, stderr);
  }
  throw fault(
    "image_missing",
    `The policy names the image ${image}, which ${engine.name} does not have on this host.`,
    `Run \`${engine.name} pull ${shellWord(image)}\` or build it, then try again.`,
  );
}

export const describeLimits = ({ memory, processes }: ContainerSettings): string[] => [
  ...(memory ? [`${formatSize(memory)} of memory`] : []),
  ...(processes ? [`${processes} processes`] : []),
];
