// Only in their JSON events do the presets' programs say what they do and what they use.
import * as z from "zod/mini";
import { clip, oneLine } from "../../../host/values/text.ts";
import type { OnUsage } from "../../usage/report.ts";
import { jsonLines } from "../json-lines.ts";

export interface Listener {
  /** Gets the work as text for people. */
  readonly show: (text: string) => void;
  /** Gets the model's own words, piece by piece. */
  readonly say: (text: string) => void;
  readonly onUsage: OnUsage;
}

/** Starts on the events of one run. Usage is parsed apart from text, so that a bad number hides no text. */
export type EventReader = (listener: Listener) => (event: object) => void;

export const parameters = z.optional(z.record(z.string(), z.unknown()));

export function describeCall(tool: string, given: z.output<typeof parameters> = {}): string {
  const subjects = [given.command, given.file_path, given.filePath, given.pattern, given.url];
  const subject = subjects.find((it) => typeof it === "string");
  return `> ${oneLine(clip(`${tool} ${subject ?? ""}`.trim(), 200))}\n`;
}

/** Takes a program's standard output. What is no event goes to `onOther`. */
export function readEvents(reader: EventReader, listener: Listener, onOther: (chunk: Buffer) => void) {
  const read = reader(listener);
  return jsonLines((value, line) => ("type" in value ? read(value) : onOther(line)), onOther);
}
