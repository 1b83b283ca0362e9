import { EXIT } from "../../../host/errors.ts";
import { DEFAULT_PORT, parsePort } from "../../../http/port.ts";
import type { Command } from "../../command.ts";

export const newApp: Command<{ port?: string }> = {
  name: "new",
  summary: "Make an app from a sentence, and print its URL",
  description:
    "It checks the agent, the model, the sandbox and Chromium first; in a terminal with no agent set, it offers the presets. Then it creates a project that is named after the sentence, runs the change and waits for the release. It uses this home's server, or starts one in the background, which `slipway stop` ends. Exits as `change` does, or 1 when the release fails.",
  arguments: { "<sentence>": "what the app is for, in quotes" },
  options: {
    "--port <number>": `for the server that it starts (default: ${DEFAULT_PORT}, or a free one if that is taken)`,
  },
  examples: ['slipway new "A guest book where visitors leave notes"'],
  async run({ host, terminal, args: [goal = ""], options }) {
    const port = options.port === undefined ? undefined : parsePort(options.port);
    const { checkGoal, createChange } = await import("../../../changes/create.ts");
    const { requireReadiness } = await import("../../../doctor/change-findings.ts");
    const { appView } = await import("../../../projects/app-view.ts");
    const { createNamedProject } = await import("../../../projects/create-named.ts");
    const { bindProject } = await import("../../../projects/find.ts");
    const { projectView } = await import("../../../projects/view.ts");
    const { releaseAnswer } = await import("../projects/release-answer.ts");
    const { endedAnswer } = await import("./answers.ts");
    const { follow } = await import("./follow.ts");
    const { offerPresets } = await import("./offer-presets.ts");
    const { announceServer } = await import("./announce-server.ts");
    checkGoal(goal);
    await offerPresets(host, terminal);
    await requireReadiness(host);
    // The server comes first, so that a taken port leaves no project behind.
    const server = await announceServer(host, terminal, port);
    const project = await createNamedProject(host, goal);
    terminal.note(`Created the project ${project.slug}.`);
    const { change } = await createChange(await bindProject(host, project), { goal });
    const view = await follow(host, terminal, change, project.slug);
    const ended = endedAnswer(terminal, view, project.slug);
    const release = view.generation === null ? undefined : await releaseAnswer(host, project, view.generation, true);
    const app = appView(host, project, server.port);
    const data = { ...view, url: app.url, project: projectView(host, project), app };
    if (!release) return { ...ended, data };
    terminal.note(String(ended.text));
    if (release.exit === EXIT.no) return { ...release, data };
    if (!app.bundle) host.warn("The change landed no code, so there is no app at this address yet.");
    return { data, text: app.url ?? "", hint: `Go on with \`slipway --rig ${project.slug} change "<goal>"\`.` };
  },
};
