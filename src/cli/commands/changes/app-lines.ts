// What a project's change says of the app: its preview while it waits, and its release once it has landed.
import type { ChangeView } from "../../../changes/view.ts";
import { plainOutput } from "../../../host/values/text.ts";
import type { Terminal } from "../../terminal.ts";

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

/** `command` is `slipway change`, as it works where the user stands. */
export const appLines = (terminal: Terminal, change: ChangeView, command: string): string[] => [
  ...previewLines(terminal, change, command),
  ...releaseLines(terminal, change),
];
