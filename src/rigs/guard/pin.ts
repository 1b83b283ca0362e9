// What the first bind found, and its comparison with what is true now.
import { join } from "node:path";
import { EXIT, explain, refusal, type SlipwayError } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { type Destinations, type Rig, rigById } from "../../store/repositories/rigs.ts";
import { type Binding, bind } from "../binding.ts";
import { destinationsOf, newRedirection } from "../destinations.ts";
import { isAllowed, slugOf } from "../slug.ts";
import { loadProfile, type Profile } from "./profile.ts";
import { configuredRoot, type RootSource } from "./target-root.ts";

export interface Pin {
  readonly rig: Rig;
  readonly source: RootSource;
  readonly profile: Profile | undefined;
  readonly config: string | undefined;
  /** With links resolved. */
  readonly root: string;
  readonly gitDir: string;
  /** A redirection that was there at the bind, such as a mirror or an ssh alias, is the user's set-up. */
  readonly destinations: Destinations;
}

export async function pinBinding(binding: Binding, origin: Pick<Pin, "source" | "profile" | "config">): Promise<Pin> {
  const { rig, gitDir } = binding;
  return {
    ...origin,
    rig,
    root: realPath(rig.path),
    gitDir: realPath(gitDir),
    destinations: await destinationsOf(binding),
  };
}

const conflict = ({ rig }: Pin, change: string): SlipwayError =>
  refusal(
    "conflicting_binding",
    `Conflicting binding: this server is bound to ${slugOf(rig)} at ${rig.path}. ${change}`,
    "Undo that change, or restart the server to bind anew. `slipway rig verify` checks the rig.",
  );

/** What would refuse a first bind is, after it, a conflict with the pin. */
const asConflict =
  (pin: Pin) =>
  (thrown: unknown): never => {
    const error = explain(thrown);
    throw error.exit === EXIT.refused ? conflict(pin, error.message) : error;
  };

export async function liveBinding(host: Host, pin: Pin): Promise<Binding> {
  const rig = rigById(host, pin.rig.id);
  if (rig?.path !== pin.rig.path || rig.identity !== pin.rig.identity)
    throw conflict(pin, "That rig has since been removed or registered anew.");
  if (realPath(rig.path) !== pin.root || realPath(join(rig.path, ".git")) !== pin.gitDir)
    throw conflict(pin, `That path now leads to ${realPath(join(rig.path, ".git"))}.`);
  const binding = await bind(host, rig).catch(asConflict(pin));
  const change = await newRedirection(binding, pin.destinations);
  if (change) throw conflict(pin, change);
  return binding;
}

export async function checkLiveConfiguration(host: Host, pin: Pin): Promise<void> {
  const profile = pin.profile && (await loadProfile(host, pin.config, pin.profile.name).catch(asConflict(pin)));
  const root = configuredRoot(host, profile);
  if (root && realPath(root.path) !== pin.root)
    throw conflict(pin, `${root.origin} now leads to ${realPath(root.path)}.`);
  if (!profile) return;
  const subject = `The profile ${profile.name} in ${profile.file}`;
  if (!root && pin.source === "profile") throw conflict(pin, `${subject} no longer names a root.`);
  if (profile.role !== pin.profile?.role) throw conflict(pin, `${subject} now has the role ${profile.role}.`);
  if (!isAllowed(pin.rig, profile.allowed)) throw conflict(pin, `${subject} no longer allows that repository.`);
}
