import { createServer, request } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { liveProcesses } from "../src/host/processes/processes.ts";
import { createRouter } from "../src/projects/app/router.ts";
import { createProject } from "../src/projects/create.ts";
import { projectFolder } from "../src/projects/find.ts";
import { beginRelease, movePointer, queueRelease } from "../src/store/apps/releases.ts";
import { database } from "../src/store/database/database.ts";

/** A Worker whose `fetch` has this body, with `request`, `env`, `url` and `sleep` at hand. */
export const worker = (body, top = "") => `${top}
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export default { async fetch(request, env) { const url = new URL(request.url); ${body} } };`;

/** A project whose `release` moves the pointer to a ready bundle, past the gate. */
export async function releasable(world, slug) {
  const host = world.host();
  const project = await createProject(host, { name: slug, slug });
  let generation = 0;
  function release(source, files = {}) {
    const folder = join(world.root, "bundles", `${slug}-${++generation}`);
    world.write(folder, { "worker.js": source, ...files });
    database(host).transaction(() => {
      queueRelease(host, project.rigId, { generation, commit: project.seed, restores: null });
      movePointer(host, beginRelease(host, project.id).id, { bundle: `${generation}`, folder });
    });
    return folder;
  }
  const folder = projectFolder(host, project);
  /** Known by its standing in the app's own folder. */
  const processes = async () =>
    (await liveProcesses(host)).filter(({ name, paths }) => name === "workerd" && paths[0]?.startsWith(folder));
  return { project, folder, release, processes };
}

/** Sends to `<slug>.localhost` on a loopback port, with the path as spelled. */
export function visitor(port) {
  const open = (slug, path = "/", { headers, ...options } = {}) =>
    request({ host: "127.0.0.1", port, path, headers: { host: `${slug}.localhost:${port}`, ...headers }, ...options });
  const visit = (slug, path, { body, ...options } = {}) =>
    new Promise((resolve, reject) => {
      open(slug, path, options)
        .on("error", reject)
        .on("response", (answer) =>
          answer.toArray().then((chunks) => {
            resolve({ status: answer.statusCode, headers: answer.headers, text: `${Buffer.concat(chunks)}` });
          }, reject),
        )
        .end(body);
    });
  return { port, open, visit };
}

/** The router alone, on a server of the test's own. */
export async function routed(world) {
  const router = createRouter(world.host());
  const server = createServer((incoming, response) =>
    router.handle(incoming.headers.host.split(".")[0], incoming, response),
  );
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(async () => {
    await router.close();
    server.close().closeAllConnections();
  });
  return { router, ...visitor(server.address().port) };
}
