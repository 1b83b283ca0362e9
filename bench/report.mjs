import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, release, totalmem } from "node:os";
import { join } from "node:path";
import { chart } from "./chart.mjs";
import { count } from "./measure.mjs";

const HEADING = ["Work", "Slipway", "Baseline", "Result", "Target"];

const ask = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

export function describeRun(folder, size, samples) {
  const fileSystem = ask("df", "--output=fstype", folder).split("\n").at(-1);
  const programs = [ask("git", "--version").replace("version ", ""), ask("bwrap", "--version")];
  return [
    `${availableParallelism()} cores (${cpus()[0]?.model}), ${count(totalmem() / 2 ** 30)} GiB, ${fileSystem},`,
    `Linux ${/^\d+\.\d+/.exec(release())}, Node ${process.versions.node}, ${programs.join(", ")}.`,
    `${count(size.files)} files, a cache of ${count(size.cached)} files, \`--samples ${samples}\`.`,
  ].join("\n");
}

export const markdownTable = (heading, rows) =>
  [heading, heading.map(() => "---"), ...rows].map((line) => `| ${line.join(" | ")} |`).join("\n");

export function table(rows) {
  const cells = rows.map(({ work, ours, baseline, theirs, result = "", target = "", met }) => [
    work,
    ours,
    [baseline, theirs].filter(Boolean).join(": "),
    result,
    met === false ? `${target}: **missed**` : target,
  ]);
  return markdownTable(HEADING, cells);
}

/** Replaces what stands between a pair of markers in the performance page. */
export function writeSection(docs, marker, body) {
  const page = join(docs, "performance.md");
  const text = readFileSync(page, "utf8");
  const section = new RegExp(`(<!-- ${marker} -->\n)[^]*(<!-- /${marker} -->)`);
  if (!section.test(text)) throw new Error(`${page} has lost its <!-- ${marker} --> markers.`);
  writeFileSync(
    page,
    text.replace(section, (_, open, close) => `${open}${body}\n${close}`),
  );
}

export function writePage(docs, about, rows) {
  const figures = `![Slipway beside plain git; the table has the same figures](performance.svg)\n\n${table(rows)}`;
  writeSection(docs, "figures", `${figures}\n\nMeasured on ${about}`);
  writeFileSync(join(docs, "performance.svg"), chart(rows.filter(({ bars }) => bars)));
}
