// One definition gives a route its parsing, its answer's type and its part of the OpenAPI document.

import type { IncomingMessage } from "node:http";
import type { HttpBindings } from "@hono/node-server";
import type { OpenAPIHono } from "@hono/zod-openapi";
import type { Context } from "hono";
import * as z from "zod";
import { refusal } from "../host/errors.ts";
import { readUpTo } from "../host/files/read-up-to.ts";
import * as schemas from "./schemas.ts";

const MAX_BYTES = 1024 * 1024;

/** JSON whatever the Content-Type, since `curl -d` calls it a form. */
async function readBody(request: IncomingMessage): Promise<unknown> {
  const mayFit = Number(request.headers["content-length"] ?? 0) <= MAX_BYTES;
  // The connection must stay open for the refusal.
  const bytes = mayFit && (await readUpTo(request.iterator({ destroyOnReturn: false }), MAX_BYTES));
  if (!bytes) throw refusal("body_too_large", "The body is larger than 1 MiB.", "Send a smaller one.");
  const text = new TextDecoder().decode(bytes);
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    throw refusal("bad_json", "The body is not JSON.", "Send one JSON object, or no body.");
  }
}

export type Api = OpenAPIHono<{ Bindings: HttpBindings }>;

interface Input<Params, Query, Body> {
  readonly params: Params;
  readonly query: Query;
  readonly body: Body;
  readonly context: Context<{ Bindings: HttpBindings }>;
}

interface Route<Params, Query, Body, Data> {
  readonly method: "get" | "post" | "delete";
  /** With parameters in braces. */
  readonly path: string;
  readonly operationId: string;
  readonly summary: string;
  readonly params?: z.ZodObject & z.ZodType<Params>;
  readonly query?: z.ZodObject & z.ZodType<Query>;
  readonly body?: z.ZodType<Body>;
  readonly status?: 201 | 202;
  /** When `run` answers 200 instead, with the same schema. */
  readonly replay?: string;
  /** The schema of `data`; with `mediaType`, that of a whole answer which `run` makes itself. */
  readonly answer: z.ZodType<Data>;
  readonly mediaType?: string;
  run(input: Input<Params, Query, Body>): NoInfer<Data> | Response | Promise<NoInfer<Data> | Response>;
}

/** A whole number in a path or a query. */
export const wholeNumber = z.coerce.number().int().min(0);

/** Which part of a growing output to read. */
export const outputQuery = z.object({
  offset: wholeNumber.default(0).describe("The `nextOffset` of the answer before"),
  tail: wholeNumber.optional().describe("Skips ahead to the lines in the last so many bytes"),
});

function parse<Value>(schema: z.ZodType<Value> | undefined, value: unknown, place: string): Value {
  const parsed = schema?.safeParse(value);
  if (!parsed?.error) return parsed?.data as Value;
  const faults = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
  throw refusal("bad_request", `The ${place} is not valid. ${faults.join("; ")}.`, "GET /openapi.json has its schema.");
}

const json = (schema: z.ZodType) => ({ "application/json": { schema } });

export function addRoute<Params, Query, Body, Data>(api: Api, route: Route<Params, Query, Body, Data>): void {
  const { method, path, operationId, summary, params, query, body, status = 200, answer, mediaType } = route;
  const content = mediaType ? { [mediaType]: { schema: answer } } : json(z.object({ data: answer }));
  api.openAPIRegistry.registerPath({
    method,
    path,
    operationId,
    summary,
    request: { params, query, body: body && { required: !body.safeParse({}).success, content: json(body) } },
    responses: {
      [status]: { description: summary, content },
      ...(route.replay && { 200: { description: route.replay, content } }),
      default: { description: "A refusal (4xx) or a fault (500)", content: json(z.object({ error: schemas.error })) },
    },
  });
  api.on(method, path.replace(/{(\w+)}/g, ":$1"), async (context) => {
    const sent = await readBody(context.env.incoming);
    const data = await route.run({
      params: parse(params, context.req.param(), "path"),
      query: parse(query, context.req.query(), "query"),
      body: parse(body, sent, "body"),
      context,
    });
    return data instanceof Response ? data : context.json({ data }, status);
  });
}
