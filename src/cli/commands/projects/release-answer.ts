import { EXIT } from "../../../host/errors.ts";
import type { deployProject } from "../../../operations/projects/releases.ts";
import type { Answer } from "../../command.ts";

/** The answer of a command that has asked for a generation's release. */
export function releaseAnswer(data: Awaited<ReturnType<typeof deployProject>>, generation: number): Answer {
  const { slug, app } = data;
  const release = app.releases.find((one) => one.generation === generation);
  const serves = app.bundle ? `serves generation ${app.generation}` : "has nothing built yet";
  const subject = `The release of generation ${generation}`;
  switch (release?.status) {
    case "failed":
      return {
        data,
        text: `${subject} failed: ${release.failureReason}\n${slug} still ${serves}.`,
        hint: app.bundle
          ? `Land a fix, or run \`slipway project rollback ${slug} --to N\` for a generation that worked.`
          : `Land a fix, or try again with \`slipway project deploy ${slug}\`.`,
        exit: EXIT.no,
      };
    case "queued":
    case "building":
      return {
        data,
        text: `${subject} is ${release.status}.`,
        hint: `\`slipway project deploy ${slug}\` waits for it.`,
      };
    case "superseded":
      return { data, text: `${subject} was overtaken by a later one. ${slug} ${serves}.` };
    default:
      return { data, text: `${slug} ${serves}.` };
  }
}
