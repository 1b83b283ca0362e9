// Ties a long-lived process to one rig, and stands between every request and its operation.
import { resolve } from "node:path";
import { EXIT, explain, refusal, SlipwayError } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { readImplementation } from "../../host/installation.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { type Binding, bind } from "../binding.ts";
import { assessParity, type Parity, refuseStale } from "../parity.ts";
import { type Claim, checkClaim, isAllowed, slugOf } from "../slug.ts";
import { AuditLog } from "./audit-log.ts";
import { checkLiveConfiguration, liveBinding, type Pin, pinBinding } from "./pin.ts";
import { loadProfile, type Profile } from "./profile.ts";
import { type Role, requireRole } from "./roles.ts";
import { type RootSource, resolveTargetRoot } from "./target-root.ts";

export type { Claim, Parity, Role };

export interface Call {
  tool: string;
  claim: Claim;
  agent?: string;
}

export interface Guard {
  readonly profile: string | null;
  readonly role: Role;
  readonly rig: Rig;
  readonly slug: string;
  readonly source: RootSource;
  /** Checks the claim and the live binding. A refusal is audited. */
  read<T>(call: Call, body: (binding: Binding) => Promise<T>): Promise<T>;
  /** Also checks the role, the live configuration and staleness. Every outcome is audited. */
  mutate<T>(
    call: Call & { needs: Role; details: Record<string, unknown> },
    body: (binding: Binding, require: (role: Role, what: string) => void) => Promise<T>,
  ): Promise<T>;
  /** Audits a refusal that happened before the guard was reached, such as bad arguments. */
  refused(call: { tool: string; agent?: string }, error: SlipwayError): void;
  parity(binding: Binding): Promise<Parity>;
}

export interface Start {
  config?: string;
  profile?: string;
  cwd: string;
}

function checkAllowed(rig: Rig, { name, file, allowed }: Profile): void {
  if (isAllowed(rig, allowed)) return;
  const reason = allowed.length > 0 ? "it is not in its allowed_repositories" : "it has no allowed_repositories";
  const message = `The profile ${name} may not act on ${slugOf(rig)} at ${rig.path}: ${reason}.`;
  throw refusal("repository_not_allowed", message, `If it should, add "${slugOf(rig)}" to that list in ${file}.`);
}

async function firstBind(host: Host, start: Start): Promise<Pin> {
  let profile: Profile | undefined;
  let rig: Rig | undefined;
  try {
    const config = start.config === undefined ? undefined : resolve(start.cwd, start.config);
    profile = await loadProfile(host, config, start.profile);
    const target = await resolveTargetRoot(host, profile, start.cwd);
    rig = target.rig;
    const binding = await bind(host, rig);
    if (profile) checkAllowed(rig, profile);
    return await pinBinding(binding, { source: target.source, profile, config });
  } catch (thrown) {
    const { code, message, hint } = explain(thrown);
    const error = new SlipwayError(EXIT.refused, code, message, hint);
    const actor = {
      rig: rig?.name ?? null,
      profile: profile?.name ?? start.profile ?? null,
      role: profile?.role ?? null,
    };
    new AuditLog(host, actor).stopped({ tool: "bind", details: { ...start } }, error);
    throw error;
  }
}

/** Binds once, for the life of the process. Throws a refusal, and audits it, when it cannot. */
export async function openGuard(host: Host, start: Start): Promise<Guard> {
  const startup = readImplementation(host.installation.entry);
  const pin = await firstBind(host, start);
  const { rig, source } = pin;
  const [profile, role] = [pin.profile?.name ?? null, pin.profile?.role ?? "author"];
  const log = new AuditLog(host, { rig: rig.name, profile, role });
  const demand = (needed: Role, what: string): void => requireRole(role, needed, what);
  return Object.freeze<Guard>({
    profile,
    role,
    rig,
    source,
    slug: slugOf(rig),
    async read(call, body) {
      try {
        checkClaim(rig, call.claim);
        return await body(await liveBinding(host, pin));
      } catch (error) {
        if (explain(error).exit === EXIT.refused) log.stopped(call, error);
        throw error;
      }
    },
    mutate: (call, body) =>
      log.around(call, async () => {
        checkClaim(rig, call.claim);
        demand(call.needs === "reader" ? "author" : call.needs, `call ${call.tool}`);
        refuseStale(host, startup);
        await checkLiveConfiguration(host, pin);
        return body(await liveBinding(host, pin), demand);
      }),
    refused: (call, error) => log.stopped(call, error),
    parity: (binding) => assessParity(binding, startup),
  });
}
