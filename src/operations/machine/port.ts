import { refusal } from "../../host/errors.ts";
import { clip, oneLine } from "../../host/values/text.ts";

export const DEFAULT_PORT = 7447;

export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw refusal("usage", `"${oneLine(clip(text, 60))}" is not a port.`, "Give --port a number from 0 to 65535.");
}
