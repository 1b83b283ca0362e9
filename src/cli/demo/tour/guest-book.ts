// The files that the tour's scripted agent writes. The app has no dependency, so that its install needs no network:
// a route table stands in for Hono, and `typecheck` checks only the syntax.

export type Files = Readonly<Record<string, string>>;

const MANIFEST = {
  private: true,
  type: "module",
  scripts: {
    typecheck: "for file in src/*.js; do node --check $file || exit 1; done",
    test: "node --test --test-reporter=spec test/*.test.js",
    contract: "node scripts/contract.js",
  },
};

const page = (links: string): string => `export const page = (body) =>
  new Response(
    \`<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>Guest book</title>
<link rel="stylesheet" href="/style.css">
<header><h1>Guest book</h1><nav>${links}</nav></header>
<main>\${body}</main>
<footer>Written by the scripted agent of Slipway's tour.</footer>
</html>\`,
    { headers: { "content-type": "text/html; charset=utf-8" } },
  );
`;

const app = (imports: string, routes: string): string => `${imports}

export const routes = {
  "GET /api/health": () => Response.json({ ok: true }),
${routes}
};

export const app = {
  fetch(request, env) {
    const route = routes[request.method + " " + new URL(request.url).pathname];
    return route ? route(request, env) : new Response("Not found", { status: 404 });
  },
};
`;

const notes = (helpers: string, text: string, above = "FORM"): string => `import { page } from "./page.js";
${helpers}
const FORM = \`<form method="post" action="/notes">
<label>Your note <input name="text" required maxlength="280"></label>
<button>Sign the book</button>
</form>\`;

export async function showNotes(request, { DATA }) {
  const notes = await DATA.list({ prefix: "note:" });
  const items = notes.reverse().map(({ value }) => "<li>" + ${text} + "</li>");
  return page(${above} + "<ul>" + items.join("") + "</ul>");
}

export async function addNote(request, { DATA }) {
  const text = String((await request.formData()).get("text") ?? "").trim().slice(0, 280);
  if (text) await DATA.put("note:" + Date.now() + ":" + crypto.randomUUID(), text);
  return new Response(null, { status: 303, headers: { location: "/" } });
}
`;

const TEST_IMPORTS = `import assert from "node:assert/strict";
import { test } from "node:test";
import { app } from "../src/app.js";
`;

export const SKELETON: Files = {
  "package.json": `${JSON.stringify(MANIFEST, null, 2)}\n`,
  ".npmrc": "offline=true\nupdate-notifier=false\n",
  "src/worker.ts": 'import { app } from "./app.js";\n\nexport default app;\n',
  "src/app.js": app('import { page } from "./page.js";', '  "GET /": () => page("<p>Opening soon.</p>"),'),
  "src/page.js": page('<a href="/">Home</a>'),
  "public/style.css": "body { font-family: sans-serif; }\n",
  "scripts/contract.js":
    'import { routes } from "../src/app.js";\n\nconsole.log(JSON.stringify({ routes: Object.keys(routes) }));\n',
  "test/health.test.js": `${TEST_IMPORTS}
test("the app is healthy", async () => {
  assert.equal((await app.fetch(new Request("http://localhost/api/health"))).status, 200);
});
`,
};

/** With the mistake that its own test catches: a note goes into the page as markup. */
export const NOTES: Files = {
  "src/notes.js": notes("", "value"),
  "src/app.js": app(
    'import { addNote, showNotes } from "./notes.js";',
    '  "GET /": showNotes,\n  "POST /notes": addNote,',
  ),
  "test/notes.test.js": `${TEST_IMPORTS}
test("a note stays text", async () => {
  const entries = [];
  const DATA = { put: async (key, value) => entries.push({ key, value }), list: async () => [...entries] };
  const body = new URLSearchParams({ text: "<b>Hello</b>" });
  await app.fetch(new Request("http://localhost/notes", { method: "POST", body }), { DATA });
  const home = await (await app.fetch(new Request("http://localhost/"), { DATA })).text();
  assert.equal(home.match(/<li>(.*)<\\/li>/)[1], "&lt;b>Hello&lt;/b>");
});
`,
};

const AS_TEXT = '\nconst asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");\n';

export const ESCAPED_NOTES: Files = { "src/notes.js": notes(AS_TEXT, "asText(value)") };

export const FEEDBACK = "Say how many notes the book has";

/** What that feedback asks for. */
export const COUNTED_NOTES: Files = {
  "src/notes.js": notes(AS_TEXT, "asText(value)", 'FORM + "<p>Notes so far: " + notes.length + "</p>"'),
};

export const LOOK: Files = {
  "public/style.css": `body { max-width: 36rem; margin: 0 auto; padding: 3rem 1.25rem; background: #fbf5ea; color: #33271c; }
body, input, button { font: 1.05rem/1.5 Georgia, serif; }
header { display: flex; align-items: baseline; justify-content: space-between; border-bottom: 2px solid #a8481f; }
h1 { margin: 0 0 0.5rem; font-size: 2.4rem; }
a { margin-left: 1rem; color: #a8481f; }
main { margin: 2rem 0; }
form { display: flex; flex-wrap: wrap; align-items: end; gap: 0.6rem; }
label { display: grid; flex: 1; gap: 0.3rem; }
input, button { padding: 0.55rem 0.9rem; border: 1px solid #a8481f; border-radius: 6px; }
button { background: #a8481f; color: white; cursor: pointer; }
ul { padding: 0; list-style: none; }
li { margin: 0.75rem 0; padding: 1rem; border-radius: 6px; background: white; box-shadow: 0 1px 3px #0002; }
footer { color: #75634f; font-size: 0.85rem; }
`,
  "public/about.html": `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>About the guest book</title>
<link rel="stylesheet" href="/style.css">
<header><h1>About</h1><nav><a href="/">Home</a></nav></header>
<main><p>A few tasks made this app. It went live as one generation, once all of them had passed the gate.</p></main>
</html>
`,
  "src/page.js": page('<a href="/">Home</a><a href="/about.html">About</a>'),
};
