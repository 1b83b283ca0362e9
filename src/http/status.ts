import type { ContentfulStatusCode } from "hono/utils/http-status";
import { EXIT, type SlipwayError } from "../host/errors.ts";

const BY_CODE: Readonly<Record<string, ContentfulStatusCode>> = {
  unauthorized: 401,
  forbidden_host: 403,
  forbidden_origin: 403,
  project_expired: 410,
  commit_gone: 410,
  // It is named in a body, so the route itself was found.
  unknown_generation: 400,
  // The request is not at fault.
  bad_settings: 409,
  body_too_large: 413,
};

/** A refusal that is about neither the input nor a missing thing is about the present state: a conflict. */
export function statusOf({ code, exit }: SlipwayError): ContentfulStatusCode {
  if (exit === EXIT.noVerdict) return 500;
  return BY_CODE[code] ?? (code.startsWith("bad_") ? 400 : code.startsWith("unknown_") ? 404 : 409);
}
