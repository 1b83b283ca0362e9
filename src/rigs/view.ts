import type { Rig } from "../store/repositories/rigs.ts";

/** A rig as every front door shows it. */
export const rigData = ({ name, path, identity, url, branch, head, hosted, client, paused, generation }: Rig) => ({
  name,
  path,
  identity,
  url,
  branch,
  head,
  hosted,
  client,
  paused,
  generation,
});
