import { register } from "node:module";
import { batch, batchBad } from "./batch.mjs";
import { finish } from "./finish.mjs";
import { history } from "./history.mjs";
import { idle } from "./idle.mjs";
import { idleProjects } from "./idle-projects.mjs";
import { land, landCache, landCold } from "./land.mjs";
import { longQueue } from "./long-queue.mjs";
import { projectCreate } from "./project-create.mjs";
import { router } from "./router.mjs";
import { scaling } from "./scaling.mjs";
import { start, startCache, startCold } from "./start.mjs";
import { version } from "./version.mjs";

register("./load-typescript.mjs", import.meta.url);
const { affected, lanes } = await import("./affected.ts");
const { drain } = await import("./drain.ts");
const { gc } = await import("./gc.ts");
const { parallel, planning, traced } = await import("./graph.ts");
const { list } = await import("./list.ts");
const { waiting } = await import("./waiting.ts");

/** Each takes `{machine, product, samples, size}` and returns rows of the table. */
export const SCENARIOS = {
  start,
  "start-cache": startCache,
  "start-cold": startCold,
  finish,
  gc,
  list,
  land,
  drain,
  batch,
  "batch-bad": batchBad,
  "long-queue": longQueue,
  scaling,
  affected,
  lanes,
  parallel,
  traced,
  planning,
  version,
  history,
  idle,
  waiting,
  "land-cold": landCold,
  "land-cache": landCache,
  "project-create": projectCreate,
  router,
  "idle-projects": idleProjects,
};
