import { SourceMap, type SourceMapPayload } from "node:module";
import { dirname, join } from "node:path";
import { readText } from "./files/files.ts";

/**
 * Gives a function that rewrites the places in a stack trace from chunks to source files. The build leaves two maps
 * for each chunk, one for each of its steps. A chunk's name has its hash, so another version's maps match nothing.
 */
export function sourceLines(entry: string): (trace: string) => string {
  let maps: Record<string, SourceMapPayload[]> | undefined;
  return (trace) =>
    trace.replace(/\.\/([\w-]+\.cjs):(\d+):(\d+)/g, (place, chunk: string, line: string, column: string) => {
      maps ??= JSON.parse(readText(join(dirname(entry), "source-maps.json")) ?? "{}");
      let at = { originalSource: "", originalLine: Number(line) - 1, originalColumn: Number(column) - 1 };
      for (const map of maps?.[chunk] ?? [])
        at = { ...at, ...new SourceMap(map).findEntry(at.originalLine, at.originalColumn) };
      const file = at.originalSource.replace(/^\.\.\//, "");
      return file ? `${file}:${at.originalLine + 1}:${at.originalColumn + 1}` : place;
    });
}
