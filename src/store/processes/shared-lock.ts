import { makeFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { connect, isBusy } from "../database/sqlite.ts";
import { type Lock, lockFile } from "./locks.ts";

/** Any number of holders, who together keep `acquireLock` of that name out. `undefined` while that has it. */
export function shareLock(host: Host, name: string): Lock | undefined {
  makeFolder(host.paths.locks);
  const connection = connect(lockFile(host, name), 0);
  let isHeld = true;
  const release = (): void => {
    if (isHeld) connection.close();
    isHeld = false;
  };
  try {
    connection.exec("BEGIN; SELECT count(*) FROM sqlite_schema");
    return { release };
  } catch (error) {
    release();
    if (isBusy(error)) return undefined;
    throw error;
  }
}
