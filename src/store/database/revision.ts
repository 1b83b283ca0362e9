import type { Host } from "../../host/host.ts";
import { database } from "./database.ts";

/** Changes with every write, by another process (`data_version`) or by this one. It reads no table. */
export function revision(host: Host): string {
  const others = database(host).get<{ data_version: number }>("PRAGMA data_version");
  const own = database(host).get<{ count: number }>("SELECT total_changes() AS count");
  return `${others?.data_version} ${own?.count}`;
}
