// The host's side of the `browser` check.
import { join } from "node:path";
import { TOO_BUSY } from "../../checks/executors/executor.ts";
import { BROWSER } from "../../checks/policy/built-in.ts";
import type { Check } from "../../checks/policy/types.ts";
import type { TrialRequest } from "../../checks/trial-types.ts";
import { stampOf } from "../../checks/verdicts/programs.ts";
import { EXIT, fault } from "../../host/errors.ts";
import { uniqueName } from "../../host/files/files.ts";
import { applicationOf, findChromium, INSTALL_CHROMIUM } from "../../host/processes/find-chromium.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import type { Project } from "../../store/apps/projects.ts";
import { bundleOf, keepScreenshots, screenshotsOf } from "../artifacts.ts";
import type { Build } from "./build.ts";
import { ownCommand, runApart, succeeded } from "./own-command.ts";
import { takeOut, Unfit } from "./take-out.ts";

/** Throws when there is no Chromium: that gap is the host's, so the candidate gets no verdict. */
export function planBrowser(request: TrialRequest, project: Project, build: Build): Check {
  const { binding, executor, base, tree, logFolder } = request;
  const { host, rig } = binding;
  const chromium = findChromium(executor.path);
  if (!chromium) {
    const message = `The change touches the UI, and the browser check finds no Chromium on the PATH of the rig ${rig.name}.`;
    throw fault("no_browser", message, INSTALL_CHROMIUM);
  }
  if (executor.lacksLoopback) {
    throw fault(
      "no_browser",
      "The change touches the UI, and the browser check needs a loopback, which Seatbelt cannot keep private.",
      `To let steps use this machine's, set host_loopback = true under [sandbox] in ${host.paths.settings}.`,
    );
  }

  async function keepEvidence(left: string, hasPassed: boolean, say: (chunk: Buffer) => void): Promise<void> {
    const draft = join(logFolder, `evidence-${uniqueName()}`);
    try {
      await takeOut(left, ["evidence"], draft);
      const folder = keepScreenshots(host, project, tree, join(draft, "evidence"));
      // The failure's sorts last. A tab that hangs gives none, which leaves the last page that worked.
      const last = screenshotsOf(host, project, tree).at(-1);
      if (!last) return;
      const label = last.name === "failure.png" ? "Screenshot" : "Screenshot of the last page that worked";
      say(Buffer.from(hasPassed ? `Screenshots: ${folder}\n` : `${label}: ${last.path}\n`));
    } catch (error) {
      // A run that was cut short may have left none.
      if (!(error instanceof Unfit)) throw error;
    }
  }

  return {
    ...BROWSER,
    keyedOn: [base, stampOf(chromium)],
    mustRun: screenshotsOf(host, project, tree).length === 0,
    async perform(performance) {
      const bundle = build.draft() ?? bundleOf(host, project, tree);
      if (!bundle) return { kind: "rejected", reason: "There is no bundle to open." };
      const { run, shown } = ownCommand(host, ["browser", bundle.folder], ["workerd", "playwright-core"]);
      let last = "";
      const output = (chunk: Buffer): void => {
        last = (last + chunk.toString()).slice(-1000);
        performance.options.output(chunk);
      };
      const watched = { ...performance, options: { ...performance.options, output } };
      const { result, left } = await runApart(watched, BROWSER, {
        run,
        shown: [...shown, ...applicationOf(chromium), bundle.folder],
      });
      if (result.kind === "exited" && result.status === EXIT.noVerdict) {
        return { kind: "lost", reason: clip(oneLine(last.trim()), 1000) };
      }
      // The flow's own limits end it long before the step's, unless the machine holds it back.
      if (result.kind === "timed-out") return TOO_BUSY;
      if (result.kind !== "cancelled") await keepEvidence(left, succeeded(result), performance.options.output);
      return result;
    },
  };
}
