import { until } from "./machine.mjs";
import { commitStream, range } from "./repository.mjs";

/** Makes branches of the rig that each add one file. */
export function makeBranches(machine, total, fileOf = (n) => `changes/${n}`) {
  const tip = machine.git(machine.canonical, "rev-parse", "main");
  const branches = range(total).map((n) => `change-${tip.slice(0, 8)}-${n}`);
  const commits = branches.map((branch, n) => commitStream(branch, { [fileOf(n)]: `${n}\n` }, tip));
  machine.importInto(machine.path, commits.join(""));
  return branches;
}

export function pauseWithBranches(machine, total, fileOf) {
  machine.slipway("pause");
  return makeBranches(machine, total, fileOf);
}

/** Milliseconds from `resume` until no submission is open. */
export async function drain(machine, product) {
  await machine.settle();
  const began = performance.now();
  machine.slipway("resume");
  await until("the queue to drain", () => product.countOpen(machine.host, machine.rig.id) === 0);
  return performance.now() - began;
}

export const landedFiles = ({ git, canonical }, folder) =>
  git(canonical, "ls-tree", "--name-only", "main", `${folder}/`).split("\n").filter(Boolean).length;
