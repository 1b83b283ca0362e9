import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fault } from "../../host/errors.ts";
import { unlessMissing } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import type { Api } from "../route.ts";

const FILES = [
  { path: "/", name: "index.html", type: "text/html" },
  { path: "/index.html", name: "index.html", type: "text/html" },
  { path: "/app.js", name: "app.js", type: "text/javascript" },
  { path: "/app.css", name: "app.css", type: "text/css" },
];

export function dashboardRoutes(api: Api, host: Host): void {
  for (const { path, name, type } of FILES) {
    const file = join(dirname(host.installation.entry), "web", name);
    api.get(path, (context) => {
      const content = unlessMissing(() => readFileSync(file));
      if (!content)
        throw fault("no_dashboard", `The dashboard's ${name} is missing.`, "Build or install Slipway anew.");
      return context.body(new Uint8Array(content), 200, { "Content-Type": `${type}; charset=utf-8` });
    });
  }
  api.get("/favicon.ico", (context) => context.body(null, 204));
}
