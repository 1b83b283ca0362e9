import { join } from "node:path";
import { changeView } from "../src/changes/view.ts";
import { listFolder } from "../src/host/files/files.ts";
import { liveProcesses } from "../src/host/processes/processes.ts";
import { keepBundle } from "../src/projects/artifacts.ts";
import { rigOfProject } from "../src/projects/find.ts";
import { previewFolders } from "../src/projects/previews/preview.ts";
import { changeById, insertChange, updateChange } from "../src/store/apps/changes.ts";
import { releasable } from "./live-apps.ts";
import { createWorld } from "./world.ts";

/** The project "shop" with a change that `show` leaves waiting for its landing, past the agents and the gate. */
export async function waitingChange(settings = "") {
  const world = createWorld();
  world.settings(settings);
  const [host, live] = [world.host(), await releasable(world, "shop")];
  const rig = rigOfProject(host, live.project);
  const work = join(world.root, "work");
  world.git(rig.path, "worktree", "add", "-q", "--detach", work);
  const fields = { rigId: rig.id, goal: "Mend it", target: "main", branch: "slipway/change-1", isReviewed: true };
  const { id } = insertChange(host, { ...fields, clientRequestId: null });
  const set = (changes) => updateChange(host, id, changes);
  set({ stoppedFor: "plan", base: live.project.seed });

  /** With `isChecked`, `src/worker.ts` stands for the bundle that its checks would have left. */
  function show(files, { isChecked = false } = {}) {
    const head = world.commit(work, files);
    if (isChecked) {
      const folder = join(world.root, head);
      world.write(folder, { "worker.js": files["src/worker.ts"] });
      keepBundle(host, live.project, world.git(work, "rev-parse", "HEAD^{tree}"), { id: head, folder });
    }
    set({ state: "landing", stoppedFor: "landing", head, revision: changeById(host, id).revision + 1 });
  }
  const folder = previewFolders(host);
  return {
    ...{ world, host, live, id, set, show },
    view: () => changeView(host, changeById(host, id)),
    command: (flag) => world.run(world.root, ["--rig", "shop", "change", flag, id]),
    folders: () => listFolder(folder),
    processes: async () =>
      (await liveProcesses(host)).filter(({ name, paths }) => name === "workerd" && paths[0]?.startsWith(folder)),
  };
}

/** What stands before `.localhost`. */
export const labelIn = (url) => new URL(url).hostname.split(".")[0];
