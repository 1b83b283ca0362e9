import { stopRunner } from "../../gate/control.ts";
import type { Context } from "../context.ts";
import { stopBackgroundServer } from "./background-server.ts";

export async function stop({ host }: Context) {
  const server = await stopBackgroundServer(host);
  const pid = (await stopRunner(host)) ?? null;
  return { stopped: pid !== null, pid, server: server?.url ?? null };
}
