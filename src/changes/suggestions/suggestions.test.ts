import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { dependencies } from "../../../package.json";
import { modelServer } from "../../../test/model-server.ts";
import { releasedProject } from "../../../test/releases.ts";
import { serve } from "../../../test/server.ts";
import { createWorld, PROJECT } from "../../../test/world.ts";
import { createProject } from "../../projects/create.ts";
import { updateProject } from "../../store/apps/projects.ts";
import { claimRankingCall } from "../../store/apps/suggestions.ts";
import { database } from "../../store/database/database.ts";
import { EXTEND_GOALS, START_GOALS } from "./goals.ts";
import { suggestionsFor } from "./suggestions.ts";

const pick = (goals, ...positions) => positions.map((position) => goals[position]);

test("a ranking is shared, cleaned and kept for its generation, and a failure is only shared", async () => {
  const { world, host, project, path, land } = await releasedProject();
  const ask = () => suggestionsFor(host, project);
  const crowd = () => Promise.all([ask(), ask(), ask(), ask()]);
  const none = { suggestions: [], generation: 0 };
  expect(await ask()).toEqual(none);

  let reply = "";
  const server = await modelServer((_, response) => reply || void response.writeHead(500).end());
  world.settings(server.settings());
  expect(await crowd()).toEqual(Array(4).fill(none));
  expect(server.calls).toHaveLength(1);
  for (reply of ["Build a casino", '{"ranking": "0"}', '{"ranking": [99, "length"]}'])
    expect(await ask()).toEqual(none);

  reply = 'Well:\n```json\n{"ranking": [3, 3, -1, 16, 1.5, "<b>", null, [2], 0, 15, 1, 2], "text": "<b>"}\n```';
  const first = { suggestions: pick(START_GOALS, 3, 0, 15, 1), generation: 0 };
  expect([...(await crowd()), await ask()]).toEqual(Array(5).fill(first));
  expect(server.calls).toHaveLength(5);
  expect(server.calls[4].prompt).toContain("## Project\n- Book\n");
  expect(server.calls[4].prompt).toContain(`\n3. ${START_GOALS[3]}\n`);

  await land("notes", { "notes.md": "" });
  // Code lands only with a whole app, so the landing is pointed at a commit that has some.
  const files = Object.fromEntries(Array.from({ length: 210 }, (_, at) => [`src/${at}.ts`, ""]));
  database(host).run('UPDATE landings SET "commit" = ?', world.commit(path, files));
  for (const number of [1, 2, 3, 4, 5, 6]) {
    const fields = { rigId: project.rigId, goal: `Goal ${number}`, target: "main", branch: `b${number}` };
    database(host).insert("changes", { ...fields, state: "failed", createdAt: 0, endedAt: 0 });
  }
  reply = '{"ranking": [1, 0]}';
  expect(await ask()).toEqual({ suggestions: pick(EXTEND_GOALS, 1, 0), generation: 1 });
  const { prompt } = server.calls[5];
  expect(prompt.split("## Files in the repository\n")[1].split("\n\n")[0].match(/^- /gm)).toHaveLength(200);
  expect(prompt.match(/(?<=- Goal )\d/g).join("")).toBe("65432");

  // The built command loads the SDK too.
  const { api } = await serve(world);
  const { data: other } = await api("POST", "/v1/projects", { name: "Other", slug: "other" });
  const answer = await api("GET", `/v1/projects/${other.id}/suggestions`);
  expect(answer).toEqual({ status: 200, data: { suggestions: pick(START_GOALS, 1, 0), generation: 0 } });

  expect((await suggestionsFor(host, updateProject(host, project, { status: "archived" }))).suggestions).toEqual([]);
  expect(server.calls).toHaveLength(7);
});

const LATE = Date.parse("2031-05-01T23:59:59Z");

/** Asks for every project's suggestions, in a process of its own whose clock stands still. */
const ASKER = `import { suggestionsFor } from "./src/changes/suggestions/suggestions.ts";
import { createHost } from "./src/host/host.ts";
import { listProjects } from "./src/store/apps/projects.ts";
Date.now = () => ${LATE};
const host = createHost({ env: process.env, entry: process.argv[1] });
Promise.all(listProjects(host).map((project) => suggestionsFor(host, project)))
  .then((all) => console.log(JSON.stringify(all.map(({ suggestions }) => suggestions.length))));`;

test("processes share their calls and the cap, which starts anew with the UTC day", async () => {
  const world = createWorld();
  const host = world.host();
  const projects = [];
  for (const slug of ["one", "two", "three"]) projects.push(await createProject(host, { name: slug, slug }));
  const server = await modelServer(() => '{"ranking": [0, 1, 2, 3]}');
  world.settings(server.settings());
  for (let call = 0; call < 98; call++) claimRankingCall(host, "2031-05-01", 100);

  const outfile = join(world.root, "asker.cjs");
  const stdin = { contents: ASKER, resolveDir: PROJECT };
  await build({ stdin, outfile, bundle: true, platform: "node", external: Object.keys(dependencies) });
  const env = { ...world.env, NODE_PATH: join(PROJECT, "node_modules"), TZ: "Asia/Tokyo" };
  const runs = await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, [outfile], { env })));
  const [counts, ...others] = runs.map(({ stdout }) => JSON.parse(stdout));
  expect(counts.toSorted()).toEqual([0, 4, 4]);
  expect(others).toEqual([counts, counts]);
  expect(server.calls).toHaveLength(2);

  const clock = vi.spyOn(Date, "now").mockReturnValue(LATE + 1000);
  onTestFinished(() => clock.mockRestore());
  expect((await suggestionsFor(host, projects[counts.indexOf(0)])).suggestions).toHaveLength(4);
});
