import { EXIT, explain } from "../../../host/errors.ts";
import { loadToken, signInLink } from "../../../http/token.ts";
import { checkGoal, type NewAppProgress, newApp } from "../../../operations/changes/new.ts";
import { parsePort } from "../../../operations/machine/port.ts";
import type { Invocation, Run } from "../../command.ts";
import { releaseAnswer } from "../projects/release-answer.ts";
import { endedAnswer } from "./answers.ts";
import { servingNote } from "./app-lines.ts";
import { follow } from "./follow.ts";
import { offerPresets } from "./offer-presets.ts";

async function announceServer(
  { host, terminal }: Invocation<object>,
  { url, started, port }: Extract<NewAppProgress, { stage: "server" }>,
  wanted?: number,
): Promise<void> {
  if (started) {
    terminal.note(servingNote(url));
    // The link holds the token, so it goes into no log.
    if (terminal.isLive()) terminal.note(`Dashboard: ${signInLink(url, await loadToken(host))}`);
  } else if (!wanted || wanted === port) terminal.note(`Using the server at ${url}.`);
}

export const run: Run<{ port?: string }> = async (cli) => {
  const {
    host,
    terminal,
    args: [goal = ""],
    options,
  } = cli;
  const port = options.port === undefined ? undefined : parsePort(options.port);
  // A bad goal is refused before the user is asked anything.
  checkGoal(goal);
  await offerPresets(cli);
  let slug: string | undefined;
  const data = await follow(terminal, (show) =>
    newApp(
      cli,
      { goal, port },
      {
        onProgress(progress) {
          if (progress.stage === "server")
            announceServer(cli, progress, port).catch((error) => host.warn(explain(error).message));
          else if (progress.stage === "change") show(progress, slug);
          else {
            slug = progress.slug;
            terminal.note(`Created the project ${slug}.`);
          }
        },
      },
    ),
  );
  const { generation, project, app } = data;
  const ended = endedAnswer(terminal, data, slug);
  if (generation === null) return ended;
  terminal.note(String(ended.text));
  const release = releaseAnswer({ ...project, app }, generation);
  if (release.exit === EXIT.no) return { ...release, data };
  if (!app.bundle) host.warn("The change landed no code, so there is no app at this address yet.");
  return { data, text: app.url ?? "", hint: `Go on with \`slipway --rig ${slug} change "<goal>"\`.` };
};
