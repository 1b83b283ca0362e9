import { get } from "node:http";
import type { Workerd } from "./workerd.ts";

/** The status that a GET has, on a connection of its own. */
export const statusOf = (workerd: Workerd, host: string, path: string): Promise<number> =>
  new Promise((resolve, reject) => {
    get({ socketPath: workerd.socket, path, headers: { host }, agent: false }, (answer) => {
      resolve(answer.statusCode ?? 0);
      answer.destroy();
    }).on("error", reject);
  });
