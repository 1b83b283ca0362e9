// One run of a `[[regenerate]]` rule, under the executor.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { writeCommit } from "../../git/objects/commits.ts";
import { asText } from "../../git/objects/snapshots.ts";
import { fault } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import { scratchPath } from "../../host/files/scratch.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Executor, Stage } from "../executors/executor.ts";
import { openRunLog } from "../output/run-log.ts";
import { maskingOutput, maskText } from "../output/secrets.ts";
import { commandOf, OFFLINE, outcomeOf } from "../output/step-outcome.ts";
import type { RegenerateRule } from "../policy/types.ts";
import { addsSecret, countOf, partByWrites } from "../rewrites/rewrite.ts";
import { watchFiles } from "../rewrites/watch.ts";
import { outcomeOfError } from "../steps.ts";
import type { Outcome } from "../trial-types.ts";
import { checkOutAside, newFilesIn, treeWith } from "./checkout.ts";
import { namedBy } from "./rules.ts";

const NAME = "regenerate";
const NO_ANSWER = /ECONNREFUSED|ECONNRESET|ETIMEDOUT|Connection (refused|timed out)/i;

export interface RuleRun extends Pick<Stage, "target" | "base"> {
  readonly binding: Binding;
  readonly executor: Executor;
  readonly rule: RegenerateRule;
  readonly tree: string;
  readonly signal: AbortSignal | undefined;
}

export type RuleOutcome = { readonly kind: "made"; readonly tree: string } | Exclude<Outcome, { kind: "passed" }>;

const failed = (summary: string): RuleOutcome => ({ kind: "failed", check: NAME, summary });

/** A registry that is down is not the author's to resolve. */
function unlessOffline({ network }: RegenerateRule, outcome: RuleOutcome): RuleOutcome {
  if (outcome.kind !== "failed" || network === false) return outcome;
  // The first line quotes the command.
  const output = outcome.summary.replace(/.*/, "");
  if (!OFFLINE.test(output) && !NO_ANSWER.test(output)) return outcome;
  const message = `A [[regenerate]] rule could not reach the network: ${outcome.summary}`;
  return { kind: "refused", error: fault("regenerate_offline", message, "Check the network, then try again.") };
}

async function runIn(folder: string, request: RuleRun): Promise<RuleOutcome> {
  const { binding, executor, rule, tree, target, base, signal } = request;
  const { secrets } = executor;
  const head = await writeCommit(binding.git, { tree, parents: [base], message: `Merge the work into ${target}` });
  const checkout = await checkOutAside(binding, folder, head);
  const stage: Stage = { ...checkout.stage, target, base };
  const run = await executor.open(stage);
  const watch = await watchFiles(binding, stage, run);
  if (signal?.aborted) return { kind: "cancelled" };
  const ended = { step: { ...rule, name: NAME }, stage, secrets, tries: 1, log: join(folder, "log") };
  const log = openRunLog(ended.log);
  const output = maskingOutput(secrets, log.write);
  const result = await run(rule, { output: output.write, signal }).finally(() => {
    output.end();
    log.close();
  });
  const outcome = outcomeOf(ended, result);
  if (outcome.kind !== "passed") return unlessOffline(rule, outcome);

  const { declared, undeclared } = await partByWrites(watch, await watch.look(), rule.paths);
  if (undeclared.files.length > 0)
    return failed(maskText(secrets, `${commandOf(ended)} changed ${countOf(undeclared.files)} outside its \`paths\`.`));
  const added = await newFilesIn(checkout);
  const own = new Set(await namedBy([rule], added.map(asText)));
  const paths = [...declared.files.map(({ path }) => path), ...added.filter((path) => own.has(asText(path)))];
  const made = await treeWith(checkout, paths);
  const diff = secrets.length > 0 && (await binding.git.expect(["diff-tree", "-r", "-p", "--text", tree, made], [0]));
  if (diff && addsSecret(diff.bytes, secrets))
    return failed(`${commandOf(ended)} wrote a granted value into its files, so they cannot be committed.`);
  return { kind: "made", tree: made };
}

/** Never throws. Of all that the command writes, only the files that its `paths` name are kept. */
export async function runRule(request: RuleRun): Promise<RuleOutcome> {
  const { host } = request.binding;
  const folder = scratchPath(host.paths.scratch, NAME);
  try {
    chmodSync(makeFolder(folder), 0o700);
    return await runIn(folder, request).finally(() => moveToTrash(host, folder));
  } catch (error) {
    return outcomeOfError(error) as RuleOutcome;
  }
}
