// What the tracer asks about the files of one step.
import { readlinkSync } from "node:fs";
import { MODE } from "../../git/objects/trees.ts";
import { inCommon, type Stage } from "../executors/executor.ts";
import { writtenRoots } from "../layers/capture.ts";
import { onDisk, statsAt } from "../layers/layer.ts";
import type { View } from "../layers/view.ts";
import { readStart } from "../trace/interpreter.ts";
import type { Files } from "../trace/trace.ts";

export async function filesForTracer(view: View, stage: Stage): Promise<Files> {
  const links = await view.index.links();
  const place = { place: stage.folder };
  const submodules = inCommon(stage, "submodules", () =>
    [...view.index.entries.values()].filter(({ mode }) => mode === MODE.submodule),
  );

  function linkAt(path: string): string | undefined {
    const { stats, hidesTree } = view.made(path);
    if (stats || hidesTree) return view.madeLink(path);
    const entry = view.tracked(path);
    if (entry) return entry.mode === MODE.link ? links.get(entry.id) : undefined;
    const isInSubmodule = submodules.some((each) => path.startsWith(`place/${each.path}/`));
    return isInSubmodule && statsAt(place, path)?.isSymbolicLink()
      ? readlinkSync(onDisk(place, path), "latin1")
      : undefined;
  }

  const startOf: Files["startOf"] = (path, when) =>
    readStart(when === "now" ? onDisk(writtenRoots(stage), path) : (view.source(path) ?? onDisk(place, path)));
  return { linkAt, startOf };
}
