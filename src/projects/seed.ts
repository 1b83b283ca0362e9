import { join } from "node:path";
import { Git, gitWords } from "../git/git.ts";
import { createBare, writeRootCommit } from "../git/objects/seed.ts";
import { askBranches } from "../git/remote/clones.ts";
import { pushAsGate } from "../git/remote/push.ts";
import { fault } from "../host/errors.ts";
import { makeFolder } from "../host/files/files.ts";
import { deleteFolders } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import { UNREACHABLE } from "../rigs/canonical.ts";
import { tokenLogin } from "../rigs/token-login.ts";
import type { Project } from "../store/apps/projects.ts";
import { projectFolder } from "./find.ts";

export const MAIN = "main";

const SEED = { path: ".gitignore", content: "node_modules\n", message: "Start the project" };

const gitFor = async (host: Host, { url }: Project): Promise<Git> =>
  new Git(host.env, { cwd: "/" }, await tokenLogin(host, url));

const notSeeded = ({ url }: Project, problem: string): Error =>
  fault(UNREACHABLE, `The canonical ${url} ${problem}`, "Check the network and your git credentials, then try again.");

/** The tip of the canonical's main branch. A project without one has no source. */
export async function sourceOf(host: Host, project: Project): Promise<string | undefined> {
  const answer = await askBranches(await gitFor(host, project), project.url);
  if ("tips" in answer) return answer.tips.get(MAIN);
  throw notSeeded(project, `did not answer: ${gitWords(answer)}`);
}

/**
 * Pushes generation 0 with a lease on "no such branch", and gives the source that the project has afterwards.
 * The commit is dated with the project, so every attempt pushes the same one.
 */
export async function pushSeed(host: Host, project: Project): Promise<string> {
  const outside = await gitFor(host, project);
  const gitDir = join(makeFolder(projectFolder(host, project)), "seed.git");
  await deleteFolders(host, [gitDir]);
  await createBare(outside, gitDir, MAIN);
  const git = outside.at({ gitDir });
  const seed = await writeRootCommit(git, { ...SEED, time: project.createdAt });
  const push = await pushAsGate(git, { remote: project.url, branch: MAIN, from: "", to: seed });
  await deleteFolders(host, [gitDir]);
  if (push.kind === "pushed") return seed;
  const source = await sourceOf(host, project);
  if (source) return source;
  throw notSeeded(project, `did not take the first commit: ${push.words}`);
}
