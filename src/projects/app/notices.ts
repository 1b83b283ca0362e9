// The pages that the router sends in an app's place.
import type { ServerResponse } from "node:http";
import { html } from "hono/html";
import { APP_LIMITS } from "./limits.ts";

const NOTICES = {
  unbuilt: [200, "Nothing built yet. Tell Slipway what to make."],
  badAddress: [400, "That is not the address of a page."],
  unknown: [404, "No app lives at this address."],
  archived: [410, "This app has been archived."],
  tooLarge: [413, `A request's body may have ${APP_LIMITS.bodyBytes.toLocaleString("en-US")} bytes at most.`],
  crashed: [502, "The app stopped before it answered. Try again."],
  unavailable: [503, "The app is not running. Try again in a moment; its log has the reason."],
  elsewhere: [503, "Another Slipway server is running this app."],
  late: [504, "The app took too long to answer."],
  previewBuilding: [503, "The preview is being built. This page loads it when it is ready."],
  previewPaused: [503, "The change is being worked on. Its preview is back here when it waits for you again."],
  previewFailed: [500, "The preview could not be built or started. Load it again in a minute for another try."],
  previewWorker: [403, "A preview cannot install a service worker."],
  previewEnded: [410, "This preview has gone, since its change has ended."],
} as const;

export type Notice = keyof typeof NOTICES;

/** Pages that load themselves again, since the wait ends without anyone's help. */
const RELOADING: readonly Notice[] = ["previewBuilding", "previewPaused"];

const page = (text: string, detail?: string): string => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>Slipway</title>
<style>
:root { color-scheme: light dark }
body { display: grid; place-content: center; min-height: 100vh; margin: 0; font-family: system-ui, sans-serif }
h1 { margin: 1.5rem; padding: .5rem 1.25rem; border-left: .25rem solid #2f81a8; font-size: 1.4rem; font-weight: 500 }
pre { max-width: 60rem; margin: 0 1.5rem 1.5rem; white-space: pre-wrap; overflow-wrap: anywhere }
</style>
<main><h1>${text}</h1>${detail ? html`<pre>${detail}</pre>` : ""}</main>
</html>
`;

/** An answer that has begun is cut instead, so that the visitor cannot take it for whole. */
export function sendNotice(response: ServerResponse, notice: Notice, detail?: string): void {
  if (response.writableEnded) return;
  if (response.headersSent) return void response.destroy();
  const [status, text] = NOTICES[notice];
  const retry = status === 503 ? { "retry-after": "5" } : {};
  if (RELOADING.includes(notice)) response.setHeader("refresh", "5");
  response.writeHead(status, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store", ...retry });
  response.end(page(text, detail));
}
