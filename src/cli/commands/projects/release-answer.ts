import { EXIT } from "../../../host/errors.ts";
import type { Host } from "../../../host/host.ts";
import type { Project } from "../../../store/apps/projects.ts";
import type { Answer } from "../../command.ts";

export const NO_WAIT = { "--no-wait": "return once the release is queued" };

/** The answer of a command that has asked for a generation's release. */
export async function releaseAnswer(host: Host, project: Project, generation: number, waits: boolean): Promise<Answer> {
  const { appView } = await import("../../../projects/app-view.ts");
  const { findProject } = await import("../../../projects/find.ts");
  const { waitForRelease } = await import("../../../projects/releases/wait.ts");
  const { projectView } = await import("../../../projects/view.ts");
  if (waits) await waitForRelease(host, project, generation);
  const now = findProject(host, project.id);
  const app = appView(host, now);
  const data = { ...projectView(host, now), app };
  const release = app.releases.find((one) => one.generation === generation);
  const serves = app.bundle ? `serves generation ${app.generation}` : "has nothing built yet";
  const subject = `The release of generation ${generation}`;
  switch (release?.status) {
    case "failed":
      return {
        data,
        text: `${subject} failed: ${release.failureReason}\n${now.slug} still ${serves}.`,
        hint: app.bundle
          ? `Land a fix, or run \`slipway project rollback ${now.slug} --to N\` for a generation that worked.`
          : `Land a fix, or try again with \`slipway project deploy ${now.slug}\`.`,
        exit: EXIT.no,
      };
    case "queued":
    case "building":
      return {
        data,
        text: `${subject} is ${release.status}.`,
        hint: `\`slipway project deploy ${now.slug}\` waits for it.`,
      };
    case "superseded":
      return { data, text: `${subject} was overtaken by a later one. ${now.slug} ${serves}.` };
    default:
      return { data, text: `${now.slug} ${serves}.` };
  }
}
