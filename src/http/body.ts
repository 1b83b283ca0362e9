import type { IncomingMessage } from "node:http";
import { refusal } from "../host/errors.ts";
import { readUpTo } from "../host/files/read-up-to.ts";

const MAX_BYTES = 1024 * 1024;

/** JSON whatever the Content-Type, since `curl -d` calls it a form. */
export async function readBody(request: IncomingMessage): Promise<unknown> {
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
