import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** One `[[hook]]` of the settings. */
export const hookTable = (keys) =>
  `[[hook]]\n${Object.entries(keys)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("")}`;

/** A command that notes its JSON, and then runs `shell`. */
export function listener(world, name, shell = "") {
  const file = join(world.root, `${name}.jsonl`);
  const heard = () =>
    (existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : []).map((line) => JSON.parse(line));
  return { run: ["sh", "-c", `cat >> ${file}; ${shell}`], heard, events: () => heard().map(({ event }) => event) };
}

/** A webhook on loopback, which repeats its secret path in each answer. */
export async function webhook(status = 200) {
  const state = { status, posts: [], url: "" };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    state.posts.push({ method: request.method, type: request.headers["content-type"], body });
    response.writeHead(state.status).end(request.url);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  state.url = `http://127.0.0.1:${(server.address() as { port: number }).port}/SECRET`;
  return state;
}
