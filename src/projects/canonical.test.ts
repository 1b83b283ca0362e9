import { expect, test } from "vitest";
import { giteaRepository } from "../../test/gitea.ts";
import { createWorld } from "../../test/world.ts";
import { DAY } from "../host/values/duration.ts";
import { listProjects, updateProject } from "../store/apps/projects.ts";
import { updateRig } from "../store/repositories/rigs.ts";
import { archiveProject } from "./archive.ts";
import { projectChores } from "./clean-up.ts";
import { createProject } from "./create.ts";
import { provisionProject } from "./provision.ts";
import { projectView } from "./view.ts";

test("a project on the real Gitea gets a private repository, and no other is adopted or deleted", async () => {
  const world = createWorld();
  const { api, url, tokens, slug: foreign, forgeSettings } = await giteaRepository(world);
  world.write(world.env.HOME, { ".gitconfig": "" });
  world.env.GITEA_TOKEN = tokens.owner;
  forgeSettings(`[projects]\nforge = "${url}/"\nowner = "owner"\n`);
  const host = world.host();
  const taken = foreign.split("/")[1];
  const slug = `${taken}-app`;
  const at = `/repos/owner/${slug}`;
  async function expire(project) {
    updateProject(host, await archiveProject(host, project), { archivedAt: Date.now() - 8 * DAY });
    await projectChores(host, new AbortController().signal);
    expect(listProjects(host)).toEqual([]);
  }

  await expect(createProject(host, { name: "A", slug: taken })).rejects.toMatchObject({ code: "slug_taken" });
  expect(listProjects(host)).toEqual([]);

  const project = await createProject(host, { name: "A", slug });
  expect(project.url).toBe(`${url}/owner/${slug}.git`);
  expect(await api("GET", at)).toMatchObject({ private: true, id: project.forgeId });
  expect((await api("GET", `${at}/git/refs`)).map(({ object }) => object.sha)).toEqual([project.seed]);
  // As after a crash between the forge's answer and the record of it.
  expect(await provisionProject(host, updateProject(host, project, { forgeId: null }))).toEqual(project);

  await api("PATCH", at, { description: "Reworded" });
  updateRig(host, project.rigId, { generation: 3 });
  await expire(project);
  await expect(api("GET", at)).rejects.toMatchObject({ status: 404 });

  const again = await createProject(host, { name: "B", slug });
  expect(projectView(host, again).canonical).toMatchObject({ generation: 0, commit: again.seed });
  await api("DELETE", at);
  const { id } = await api("POST", "/user/repos", { name: slug });
  await expect(provisionProject(host, again)).rejects.toMatchObject({ code: "slug_taken" });
  await expire(again);
  expect(await api("GET", at)).toMatchObject({ id, empty: true });
});

test.each([
  ['forge = "http://127.0.0.1:9"', /both `forge` and `owner`/],
  ['forge = "http://127.0.0.1:9"\nowner = "acme"', /no \[\[forge\]\] has the url/],
  ['forge = "http://127.0.0.1:9"\nowner = "../acme"', /an account or an organisation/],
])("the setting %j is refused, and takes no slug", async (lines, words) => {
  const world = createWorld();
  world.settings(`[projects]\n${lines}\n`);
  await expect(createProject(world.host(), { name: "A", slug: "shop" })).rejects.toThrow(words);
  expect(listProjects(world.host())).toEqual([]);
});
