import { expect, test } from "vitest";
import { serve } from "../../../test/server.ts";
import { createWorld } from "../../../test/world.ts";
import * as schemas from "../schemas.ts";

const refused = (status, code) => ({ status, error: { code } });

test("a project is created, listed, served, archived and restored", async () => {
  const world = createWorld();
  const { api, app, events, port } = await serve(world);
  const seen = await events();
  const made = await api("POST", "/v1/projects", { name: "Guest book", slug: "guests", template: "ignored" });
  expect(made).toMatchObject({ status: 201, data: { rig: "guests", canonical: { generation: 0 } } });
  const { id } = schemas.project.parse(made.data);
  await expect.poll(() => seen, { timeout: 20_000 }).toContainEqual({ type: "project", id, slug: "guests" });
  expect(await api("POST", "/v1/projects", { name: "Again", slug: "guests" })).toMatchObject(
    refused(409, "slug_taken"),
  );
  expect(await api("POST", "/v1/projects", { name: "Bad", slug: "No" })).toMatchObject(refused(400, "bad_project"));
  expect(await api("GET", "/v1/projects/none")).toMatchObject(refused(404, "unknown_project"));

  await api("POST", "/v1/projects", { name: "Shop", slug: "shop" });
  const page = (await api("GET", "/v1/projects?limit=1")).data;
  expect(page.projects).toEqual([made.data]);
  const next = (await api("GET", `/v1/projects?limit=1&cursor=${page.nextCursor}`)).data;
  expect(next).toMatchObject({ projects: [{ slug: "shop" }], nextCursor: null });
  expect((await api("GET", "/v1/projects?limit=0")).status).toBe(400);
  const { slug } = (await api("POST", "/v1/projects", { name: "家計簿" })).data;
  expect(slug).toMatch(/^app-\w{6}$/);
  expect(await world.ok(world.root, "project", "create", "家計簿")).toMatchObject({ name: "家計簿", rig: `${slug}-2` });

  const path = `/v1/projects/${id}`;
  expect(await api("POST", `${path}/provision`)).toEqual({ status: 202, data: made.data });
  expect((await api("POST", `${path}/app`)).status).toBe(202);
  const view = schemas.app.parse((await api("GET", "/v1/projects/guests/app")).data);
  expect(view).toMatchObject({ url: `http://guests.localhost:${port}`, status: "ready", bundle: null });
  expect(await (await app("guests")).text()).toContain("Nothing built yet.");
  const stale = { targetGeneration: 0, expectedGeneration: 3 };
  expect(await api("POST", `${path}/rollback`, stale)).toMatchObject(refused(409, "generation_conflict"));
  expect(await api("POST", `${path}/rollback`, { targetGeneration: -1 })).toMatchObject(refused(400, "bad_request"));

  const workspace = await world.ok(world.root, "start", "notes", "--rig", "guests");
  world.commit(workspace.path, { "notes.txt": "unlanded" });
  expect(await api("DELETE", `${path}?force=false`)).toMatchObject(refused(409, "unlanded_work"));
  for (const [query, body] of [["?force=true"], ["", { force: true }]]) {
    expect((await api("DELETE", path + query, body)).data.status).toBe("archived");
    await expect.poll(async () => (await app("guests")).status).toBe(410);
    expect(await api("POST", `${path}/app`)).toMatchObject(refused(409, "project_archived"));
    expect((await api("POST", `${path}/restore`)).data.status).toBe("active");
  }
  const generations = schemas.generationList.parse((await api("GET", `${path}/generations`)).data).generations;
  expect(generations).toMatchObject([{ generation: 0, commit: made.data.canonical.commit, screenshots: [] }]);
  const missing = await api("GET", `${path}/generations/0/screenshots/home.png`);
  expect(missing).toMatchObject(refused(404, "unknown_screenshot"));
});
