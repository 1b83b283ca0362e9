// What the end of one run means for the candidate.
import { appendFileSync, statfsSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";
import { explain, fault, type SlipwayError } from "../../host/errors.ts";
import { readText } from "../../host/files/files.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { hostListSentence, refusalNote } from "../allowlist/refusals.ts";
import type { Stage, Step } from "../executors/executor.ts";
import type { Check, Performed } from "../policy/types.ts";
import { printedBy, withoutServices } from "../services/service-log.ts";
import type { ServiceFailure } from "../services/with-services.ts";
import { type Outcome, SUMMARY_BYTES } from "../trial-types.ts";
import { maskText } from "./secrets.ts";
import { describeEnding, type Ending, wasKilled } from "./step-ending.ts";
import { tellingLines } from "./telling-lines.ts";

/** With less room than this, a failure says more about the disk than about the candidate. */
const FULL_DISK_BYTES = 4 * 1024 * 1024;
export const OFFLINE =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|Could not resolve host|failure in name resolution|Network is unreachable/i;
const NO_NETWORK =
  "The policy gives this step no network. If it needs one, add `network = true` or a list of hosts below its `run` in slipway.toml. To loosen a policy that has landed, use `slipway land --adopt-policy`.";

export const KILLED = "run_killed";

export const killOf = (outcome: Outcome): SlipwayError | undefined =>
  outcome.kind === "lost" && outcome.error.code === KILLED ? outcome.error : undefined;

export const killedAgain = ({ message, hint }: SlipwayError): Outcome => ({
  kind: "refused",
  error: fault(KILLED, `${message} This was the second run that was killed.`, hint),
});

export interface Ended {
  readonly step: Step & Pick<Check, "name">;
  readonly stage: Stage;
  readonly log: string;
  readonly secrets: readonly string[];
  /** Counts from 1. */
  readonly tries: number;
}

export const commandOf = ({ step, secrets }: Ended): string =>
  `\`${clip(oneLine(maskText(secrets, step.run.trim())), 120)}\``;

/** The log is masked, but a secret that colours had cut up is whole without them. */
function outputOf({ log, secrets }: Ended): string {
  const output = readText(log) ?? "";
  return secrets.length > 0 ? maskText(secrets, stripVTControlCharacters(output)) : output;
}

function summarize(ended: Ended, ending: Ending): string {
  const { step, stage, secrets } = ended;
  const refused = ending.refused?.map((host) => maskText(secrets, host));
  const own = step.services ? withoutServices(step.services, outputOf(ended), secrets) : outputOf(ended);
  const output = refused ? own.replace(refusalNote(refused), "") : own;
  const more = step.services ? " The log also has its services' output." : "";
  const tries = ended.tries > 1 ? `, on the last of ${ended.tries} tries` : "";
  const offline = step.network === false && OFFLINE.test(output) ? ` ${NO_NETWORK}` : "";
  const headline = `${commandOf(ended)} ${describeEnding(step, ending)}${tries}.${offline}${hostListSentence(step, refused)}${more}`;
  const lines = tellingLines(output, SUMMARY_BYTES - Buffer.byteLength(headline) - 1, stage.folder);
  return lines ? `${headline}\n${lines}` : `${headline} It printed nothing.`;
}

function summarizeService(ended: Ended, { service, reason }: ServiceFailure): string {
  const headline = maskText(ended.secrets, `The service "${service.name}" ${reason}`);
  const output = printedBy(service, outputOf(ended), ended.secrets);
  const lines = tellingLines(output, SUMMARY_BYTES - Buffer.byteLength(headline) - 1, ended.stage.folder);
  appendFileSync(ended.log, `\n[slipway: ${headline}]\n`);
  return lines ? `${headline}\n${lines}` : headline;
}

export function outcomeOf(ended: Ended, result: Performed | ServiceFailure): Outcome {
  const { step, stage, log, secrets } = ended;
  if (result.kind === "cancelled") return result;
  if (result.kind === "rejected") {
    const [reason, said] = [
      maskText(secrets, result.reason),
      tellingLines(outputOf(ended), SUMMARY_BYTES / 2, stage.folder),
    ];
    appendFileSync(log, `${reason}\n`);
    return { kind: "failed", check: step.name, summary: clip(`${reason}\n${said}`.trim(), SUMMARY_BYTES) };
  }
  if (result.kind !== "service-failed" && wasKilled(result)) {
    appendFileSync(log, "\n[slipway: this step was killed with SIGKILL]\n");
    const message = `The step "${step.name}" was killed (SIGKILL), and not by Slipway. The likely cause is that the machine ran out of memory.`;
    const hint =
      "Free some memory, lower `max` under [runs] in config.toml, or make the step use less. Then submit it again.";
    return { kind: "lost", error: fault(KILLED, message, hint) };
  }
  if (result.kind === "lost") {
    const message = `The step "${step.name}" has no outcome: ${maskText(secrets, result.reason)}`;
    return { kind: "lost", error: fault("run_lost", message, "Run `slipway doctor`, then try again.") };
  }
  if (result.kind === "exited" && result.status === 0) return { kind: "passed" };
  const { bavail, bsize, files, ffree } = statfsSync(stage.scratch);
  if (bavail * bsize < FULL_DISK_BYTES || (files > 0 && ffree === 0)) {
    return { kind: "lost", error: explain(new Error(`No space left for the step "${step.name}".`)) };
  }
  const summary = result.kind === "service-failed" ? summarizeService(ended, result) : summarize(ended, result);
  return { kind: "failed", check: step.name, summary };
}
