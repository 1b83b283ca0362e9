import { fault, refusal } from "../../../host/errors.ts";
import { oneLine, plural } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const worker: Command<{ name?: string }> = {
  name: "worker",
  summary: "Run checks for other machines, from a Temporal task queue, until it is ended",
  description:
    "It needs `address` under [temporal] in the settings, and takes `runs.max` runs at once. It fetches each candidate by git, and runs it with this machine's own executor. Ending it sends its runs to another worker.",
  options: { "--name <name>": "what verdicts and `status` call it (default: its process id and the machine's name)" },
  examples: ["slipway worker", "slipway worker --name build-3"],
  async run({ host: caller, terminal, options }) {
    const name = options.name?.trim() ?? `${process.pid}@${(await import("node:os")).hostname()}`;
    if (options.name !== undefined && !/^[\w.@-]{1,64}$/.test(name)) {
      throw refusal("usage", "--name takes up to 64 letters, digits and . _ @ -", "Try a name such as build-3.");
    }
    const signal = endingSignal();
    const { runWorker } = await import("../../../checks/remote/worker.ts");
    const { workerHome } = await import("../../../checks/remote/worker-rig.ts");
    const { cacheChores } = await import("../../../checks/caches/evict.ts");
    const { forgetProbes } = await import("../../../checks/executors/sandbox/bubblewrap.ts");
    const { Chores } = await import("../../../runner/chores.ts");
    const { examineSandbox } = await import("../../../doctor/host-findings.ts");
    const { describeEngine } = await import("../../../doctor/container-findings.ts");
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
  },
};
