import { hostname } from "node:os";
import { cacheChores } from "../../../checks/caches/evict.ts";
import { forgetProbes } from "../../../checks/executors/sandbox/bubblewrap.ts";
import { runWorker } from "../../../checks/remote/worker.ts";
import { workerHome } from "../../../checks/remote/worker-rig.ts";
import { describeEngine } from "../../../doctor/container-findings.ts";
import { examineSandbox } from "../../../doctor/host-findings.ts";
import { requireGit } from "../../../git/version.ts";
import { fault, refusal } from "../../../host/errors.ts";
import { oneLine, plural } from "../../../host/values/text.ts";
import { Chores } from "../../../runner/chores.ts";
import type { Run } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const run: Run<{ name?: string }> = async ({ host: caller, terminal, options }) => {
  const name = options.name?.trim() ?? `${process.pid}@${hostname()}`;
  if (options.name !== undefined && !/^[\w.@-]{1,64}$/.test(name)) {
    throw refusal("usage", "--name takes up to 64 letters, digits and . _ @ -", "Try a name such as build-3.");
  }
  await requireGit(caller.env);
  const signal = endingSignal();
  const host = workerHome(caller);
  const chores = new Chores(host, [cacheChores]);
  let ended = 0;
  await runWorker({
    host,
    name,
    signal,
    async examine(settings) {
      if (settings.runs.executor === "container") await describeEngine(host, settings);
      if (!["sandbox", "temporal"].includes(settings.runs.executor)) return;
      forgetProbes();
      const { ok, message, hint } = await examineSandbox(host, settings);
      if (!ok) throw fault("no_sandbox", `The sandbox does not work: ${message}`, hint ?? "Run `slipway doctor`.");
    },
    onNews: (news) => terminal.note(oneLine(news)),
    onRunEnded: () => chores.tend(++ended),
    onReady(about) {
      const text = `Worker ${name} takes ${plural(about.slots, "run")} at once from "${about.taskQueue}" at ${about.address}.`;
      terminal.answer(options.json ? JSON.stringify({ data: { name, ...about } }) : oneLine(text));
    },
  }).finally(async () => {
    await chores.close();
    // After a failure the SDK leaves threads behind, which would keep the process alive.
    setTimeout(() => process.exit(), 500).unref();
  });
  return undefined;
};
