import { oneLine } from "../host/values/text.ts";
import { type Terminal, withoutStyles } from "./terminal.ts";

/** Aligned columns under a heading. */
export async function formatTable(
  terminal: Terminal,
  heading: readonly string[],
  rows: readonly (readonly string[])[],
): Promise<string> {
  // Measuring text is slow to load, and --json needs none.
  const { default: stringWidth } = await import("string-width");
  const lines = [heading.map((title) => terminal.paint("dim", title)), ...rows.map((row) => row.map(oneLine))];
  const width = (cell = ""): number => stringWidth(withoutStyles(cell));
  const widths = heading.map((_, column) => Math.max(...lines.map((line) => width(line[column]))));
  const pad = (cell: string, column: number): string => cell + " ".repeat((widths[column] ?? 0) - width(cell));
  return lines.map((line) => line.map(pad).join("  ").trimEnd()).join("\n");
}
