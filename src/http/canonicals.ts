// Hosted canonicals for workers: git's smart HTTP and the download half of Git LFS, behind a token of their own.

import { createReadStream, statSync } from "node:fs";
import { basename, join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { basicAuth } from "hono/basic-auth";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import { NOT_HOSTED } from "../checks/remote/served.ts";
import { Git } from "../git/git.ts";
import { uploadPack } from "../git/remote/upload-pack.ts";
import { ignore } from "../host/debug.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { allRigs } from "../store/repositories/rigs.ts";
import { isToken } from "./token.ts";

type Setting = { Bindings: HttpBindings; Variables: { folder: string } };

const OBJECT_ID = /^[0-9a-f]{64}$/;
const batch = z.object({
  operation: z.string(),
  objects: z.array(z.object({ oid: z.string().regex(OBJECT_ID), size: z.number() })),
});

/** Git prints a plain answer after "remote:". */
const no = (status: 400 | 403 | 404, message: string): HTTPException => new HTTPException(status, { message });
const readOnly = (): HTTPException => no(403, "Slipway offers this canonical read-only, over git's smart HTTP.");

const streamed = (body: Readable, type: string): Response =>
  new Response(Readable.toWeb(body) as ReadableStream, { headers: { "Content-Type": type } });

function lfsObject(folder: string, oid: string): { path: string; size: number } | undefined {
  const path = join(folder, "lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid);
  const size = OBJECT_ID.test(oid) ? statSync(path, { throwIfNoEntry: false })?.size : undefined;
  return size === undefined ? undefined : { path, size };
}

async function answerBatch(context: Context<Setting>): Promise<Response> {
  const { data } = batch.safeParse(await context.req.json().catch(ignore("the LFS request is not JSON")));
  if (!data) throw no(400, "This is not a batch request of Git LFS.");
  if (data.operation !== "download") throw readOnly();
  const here = new URL(context.req.url);
  if (context.req.header("x-forwarded-proto") === "https") here.protocol = "https:";
  const objects = data.objects.map(({ oid, size }) =>
    lfsObject(context.var.folder, oid)
      ? { oid, size, actions: { download: { href: new URL(oid, here).href } } }
      : { oid, size, error: { code: 404, message: "Object does not exist" } },
  );
  return context.json({ objects }, 200, { "Content-Type": "application/vnd.git-lfs+json" });
}

export function offerCanonicals(host: Host, token: string): Hono<Setting> {
  const app = new Hono<Setting>();
  const upload = ({ req, var: { folder } }: Context<Setting>, asks?: Readable): Readable =>
    uploadPack(new Git(host.env, { cwd: folder }), req.header("git-protocol"), asks);

  app.use(basicAuth({ realm: "Slipway's hosted canonicals", verifyUser: (_user, given) => isToken(given, token) }));
  app.use("/git/:name/*", (context, next) => {
    const rig = allRigs(host).find(
      ({ hosted, identity }) => hosted && basename(identity) === context.req.param("name"),
    );
    if (!rig) throw no(404, NOT_HOSTED);
    context.set("folder", rig.identity);
    return next();
  });
  app.get("/git/:name/info/refs", (context) => {
    if (context.req.query("service") !== "git-upload-pack") throw readOnly();
    return streamed(upload(context), "application/x-git-upload-pack-advertisement");
  });
  app.post("/git/:name/git-upload-pack", (context) => {
    const { incoming } = context.env;
    const isPacked = context.req.header("content-encoding") === "gzip";
    const asks = isPacked ? pipeline(incoming, createGunzip(), () => {}) : incoming;
    return streamed(upload(context, asks), "application/x-git-upload-pack-result");
  });
  app.post("/git/:name/info/lfs/objects/batch", bodyLimit({ maxSize: 1024 * 1024 }), answerBatch);
  app.get("/git/:name/info/lfs/objects/:oid", (context) => {
    const object = lfsObject(context.var.folder, context.req.param("oid"));
    if (!object) throw no(404, "This canonical has no such LFS object.");
    return streamed(createReadStream(object.path), "application/octet-stream");
  });
  app.notFound(() => readOnly().getResponse());
  app.onError((error, context) => {
    if (error instanceof HTTPException) return error.getResponse();
    host.warn(`A worker's fetch failed: ${explain(error).message}`);
    return context.text(explain(error).message, 500);
  });
  return app;
}
