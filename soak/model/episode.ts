// One seed: a new repository and home, and a run of actions in it.
import { createMachine } from "../machine.mjs";
import { ACTIONS, resumeAndFollow } from "./actions.ts";
import { audit } from "./audit.ts";
import { Twins } from "./files.ts";
import { createWorld, type World } from "./world.ts";

export interface Plan {
  readonly seed: number;
  readonly actions: number;
  /** Of 100 commands, how many meet a kill. */
  readonly kills: number;
  /** The folder whose build is tested, if not this project's. */
  readonly project?: string;
  /** Leaves the home of a failed episode in place. */
  readonly keep?: boolean;
  readonly signal?: AbortSignal;
}

export interface Episode {
  /** How often each thing happened. */
  readonly counts: ReadonlyMap<string, number>;
  /** The actions, each with its commands and their answers. */
  readonly journal: readonly string[];
  /** What went wrong, after the journal, and how to replay it. */
  readonly failure: string | undefined;
}

async function act(world: World): Promise<void> {
  const deck = ACTIONS.flatMap((action) =>
    Array.from({ length: action.weights[world.isPaused ? 1 : 0] }, () => action),
  );
  for (;;) {
    const action = world.random.pick(deck);
    if (action && (await action.run(world)) !== false) return world.count(`action: ${action.name}`);
  }
}

export async function runEpisode({ seed, actions, kills, project, keep, signal }: Plan): Promise<Episode> {
  const machine = createMachine(project);
  const [counts, journal] = [new Map<string, number>(), [] as string[]];
  let step = 0;
  let failure: string | undefined;
  const note = (line: string): void => void journal.push(`${String(step).padStart(4)}  ${line}`);
  const count = (what: string): void => void counts.set(what, (counts.get(what) ?? 0) + 1);
  try {
    const world = await createWorld(machine, { seed, kills: kills / 100, note, count });
    for (; step < actions && !signal?.aborted; count("actions")) {
      step++;
      await act(world);
    }
    if (world.isPaused) await resumeAndFollow(world);
    await audit(world, []);
  } catch (error) {
    if (error instanceof Twins) count("episodes cut short");
    const replay = `npm run soak:model -- --seed ${seed} --actions ${step} --length ${step} --kills ${kills}`;
    const home = keep ? [`Its home is kept: SLIPWAY_HOME=${machine.home}`] : [];
    if (!(error instanceof Twins))
      failure = [...journal, `Seed ${seed} FAILED at action ${step}. ${error}`, `Replay: ${replay}`, ...home].join(
        "\n",
      );
  }
  if (failure && keep) machine.killAll();
  else await machine.remove();
  return { counts, journal, failure };
}
