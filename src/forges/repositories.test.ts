import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { giteaRepository } from "../../test/gitea.ts";
import { tokenOf as gitHubToken, startGitHub } from "../../test/github/server.ts";
import { tokenOf as gitLabToken, USERS } from "../../test/gitlab/names.ts";
import { startGitLab } from "../../test/gitlab/server.ts";
import { createWorld } from "../../test/world.ts";
import { connect } from "./connection.ts";
import { LostReply } from "./errors.ts";
import { openForge } from "./open.ts";

const FORGES = {
  async gitea(world) {
    const { api, url, tokens } = await giteaRepository(world);
    const { username } = await api("POST", "/orgs", { username: `acme-${randomBytes(4).toString("hex")}` });
    const isPrivate = async (slug) => (await api("GET", `/repos/${slug}`)).private;
    return { url, token: tokens.owner, owners: ["owner", username], isPrivate };
  },
  async github(world) {
    const { url, created } = await startGitHub(world);
    const isPrivate = async (slug) => created.read(slug).private;
    return { url, token: gitHubToken("gate"), owners: ["gate", "acme"], isPrivate };
  },
  async gitlab(world) {
    const { url, created } = await startGitLab(world);
    const isPrivate = async (slug) => created.read(slug).visibility === "private";
    return { url, token: gitLabToken(USERS[0].username), owners: [USERS[0].username, "acme/retail"], isPrivate };
  },
};

test.each(Object.keys(FORGES))(
  "%s creates and deletes only Slipway's own repository, also when replies get lost",
  async (kind) => {
    const { url, token, owners, isPrivate } = await FORGES[kind](createWorld());
    const [ours, theirs] = [
      { id: null, mark: "Slipway project 1" },
      { id: null, mark: "Slipway project 2" },
    ];
    for (const [index, owner] of owners.entries()) {
      const slug = `${owner}/app-${randomBytes(4).toString("hex")}`;
      const site = { kind, url, slug, landing: "push", pollMs: 100 } as Parameters<typeof connect>[0];
      const connection = connect(site, token);
      const writes = [];
      async function fetch(input, init) {
        const request = new Request(input, init);
        const response = await connection.fetch(request);
        if (request.method !== "GET") writes.push(request.method);
        if (request.method !== "GET" && index === 1) throw new LostReply(site, "did not answer");
        return response;
      }
      const forge = await openForge({ ...connection, fetch });

      const id = await forge.createRepository(ours);
      expect(await forge.createRepository(ours)).toBe(id);
      await expect(forge.createRepository(theirs)).rejects.toMatchObject({ code: "slug_taken" });
      expect(await forge.deleteRepository({ ...theirs, id: id + 1 })).toBe("foreign");
      const stranger = await openForge(connect(site, undefined));
      await expect(stranger.deleteRepository(ours)).rejects.toMatchObject({ code: "forge_denied" });
      expect(await isPrivate(slug)).toBe(true);

      expect(await forge.deleteRepository({ id, mark: "Reworded" })).toBe("deleted");
      expect(await forge.deleteRepository(ours)).toBe("deleted");
      await expect(isPrivate(slug)).rejects.toMatchObject({ status: 404 });
      expect(writes).toEqual(["POST", "DELETE"]);
    }
  },
);
