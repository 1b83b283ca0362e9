// What a project's change says of the app: its preview while it waits, and its release once it has landed.
import type { ChangeView } from "../../../changes/view.ts";
import { plainOutput } from "../../../host/values/text.ts";
import { backgroundServer } from "../../../operations/machine/background-server.ts";
import type { Answer, Invocation } from "../../command.ts";
import type { Terminal } from "../../terminal.ts";
import { changeCommand } from "./summary.ts";

const indented = (reason: string | null): string[] =>
  reason === null ? [] : [plainOutput(reason).replace(/^(?=.)/gm, "  ")];

function previewLines(terminal: Terminal, { id, preview, previewUrl }: ChangeView, command: string): string[] {
  if (!preview) return [];
  if (preview.status === "failed")
    return [terminal.paint("red", "The preview could not be built or started:"), ...indented(preview.failureReason)];
  if (previewUrl === null) return [`No server runs. \`${command} --wait ${id}\` starts one, for the preview.`];
  return [`Preview: ${previewUrl}${preview.status === "building" ? " (being built)" : ""}`];
}

function releaseLines(terminal: Terminal, { release }: ChangeView): string[] {
  if (!release) return [];
  const { status, message, failureReason, hint } = release;
  return [
    status === "failed" ? terminal.paint("red", message) : message,
    ...indented(failureReason),
    ...(hint === null ? [] : [`${terminal.paint("cyan", "next:")} ${hint}`]),
  ];
}

/** They come last, so that no diff hides them. */
export function withAppLines({ terminal, options }: Invocation<object>, change: ChangeView, answer: Answer): Answer {
  const lines = [...previewLines(terminal, change, changeCommand(options.rig)), ...releaseLines(terminal, change)];
  return { ...answer, text: [answer.text, ...(change.preview ? [""] : []), ...lines].join("\n") };
}

/** Says so when a server was started for the preview. */
export async function notingServer(cli: Invocation<object>, operation: () => Promise<ChangeView>): Promise<ChangeView> {
  const before = backgroundServer(cli.host);
  const change = await operation();
  const server = change.previewUrl === null ? undefined : backgroundServer(cli.host);
  if (server && server.pid !== before?.pid) cli.terminal.note(servingNote(server.url));
  return change;
}

export const servingNote = (url: string): string => `Serving at ${url} in the background, until \`slipway stop\`.`;
