// One repository with its rig, its authors and the model of it.
import { join } from "node:path";
import { write } from "../machine.mjs";
import { filesIn, IN_A_ROW, policyOf, STYLES } from "./checks.ts";
import { addTo, type Editor, link } from "./edits.ts";
import { type File, nameOf, type Tree } from "./files.ts";
import type { Model, Version } from "./model.ts";
import { type Answer, productOn, type SubmissionAnswer } from "./product.ts";
import { seeded } from "./random.ts";
import { type Machine, type Repository, repositoryOn } from "./repository.ts";
import { tracedSuite } from "./traced.ts";

export interface Author {
  readonly item: string;
  readonly path: string;
  version: Version;
  /** The version before each of the author's own commits at the top of the branch, oldest first. */
  beneath: Version[];
}

export interface Submission {
  readonly version: Version;
  /** With `--again`. */
  readonly isAgain: boolean;
  /** Every workspace's head when it was submitted, by item. */
  readonly heads: ReadonlyMap<string, string>;
  /** The last that was heard of it. */
  answer: SubmissionAnswer;
}

export interface World extends Editor, Repository {
  readonly machine: Machine;
  readonly canonical: string;
  readonly rig: string;
  readonly outsider: string;
  readonly model: Model;
  /** The commit that has the model's main. */
  tip: string;
  /** Those who have not finished, by item. */
  readonly authors: Map<string, Author>;
  readonly finished: Map<string, Author>;
  readonly submissions: Submission[];
  isPaused: boolean;
  /** A secret that an outsider pushed, and the tip before it. */
  leak: { readonly file: File; readonly after: string } | undefined;
  /** The paths that a force push took out of the history. */
  readonly purged: string[];
  slipway<Data>(...args: string[]): Promise<Answer<Data>>;
  /** The `data` of a command that must succeed. */
  must<Data>(...args: string[]): Promise<Data>;
  note(line: string): void;
  count(what: string): void;
}

export class Violation extends Error {
  constructor(
    readonly kind: "wrong tree" | "red tip" | "wrong answer" | "lost work" | "useless hint",
    detail: string,
  ) {
    super(`${kind}: ${detail}`);
  }
}

export interface Setting extends Pick<World, "note" | "count"> {
  readonly seed: number;
  /** The share of commands that meet a kill. */
  readonly kills: number;
}

function firstTree(editor: Editor, policy: string): Tree {
  const { folders, links } = editor.suite;
  // A folder never empties, so git never takes it for renamed.
  const fixed = [
    ["slipway.toml", policy],
    [".gitignore", "built\nout\n"],
    ...folders.map((folder) => [`${folder}/keep`]),
  ];
  const files = fixed.map(([path = "", text = `${path}\n`]) => ({ path, text, isLink: false }));
  const tree: Tree = new Map([...files, ...links].map((file) => [file.path, file]));
  const filled = [...folders, ...folders].reduce((grown, folder) => addTo(editor, grown, folder), tree);
  return addTo(editor, link(editor, filled), "lib", `uses ${nameOf(filesIn(filled, "deps")[0]?.path ?? "")}`);
}

function outcomeOf({ data, error }: Answer<unknown>): string {
  if (error) return `refused, ${error.code}: ${error.message} ${error.hint}`;
  const { id, state, outcome, paths, includes, failure } = data as Partial<
    SubmissionAnswer & Record<"outcome" | "paths", string>
  >;
  const card = failure && `${failure.code}: ${failure.summary?.split("\n")[0]} ${failure.hint}`;
  return (
    [state && `#${id} ${state}`, outcome, paths, includes?.length && `with ${includes}`, card]
      .filter(Boolean)
      .join(" ") || "done"
  );
}

/** Twelve seeds in a row have every style, with and without a cache, in a row and as a traced graph. */
export async function createWorld(machine: Machine, { seed, kills, note, count }: Setting): Promise<World> {
  const { root, home } = machine;
  const [canonical, rig, outsider] = [join(root, "acme/shop.git"), join(root, "shop"), join(root, "outsider")];
  const [style, hasCache] = [STYLES[seed % STYLES.length] ?? "merge", seed % 2 === 0];
  let last = 0;
  const suite = seed % 4 >= 2 ? tracedSuite(seeded(seed, "checks")) : IN_A_ROW;
  const editor = { random: seeded(seed), suite, next: () => ++last };
  const repository = repositoryOn(machine);
  const { git } = repository;
  note(
    `Style ${style}, ${hasCache ? "with a" : "no"} cache. Checks: ${suite.checks.map(({ name }) => name).join(", ")}`,
  );

  const main = firstTree(editor, policyOf(suite, style, hasCache));
  await git(root, "init", "-q", "--bare", canonical);
  // The reflog is the record of every tip that was pushed.
  await git(canonical, "config", "core.logAllRefUpdates", "true");
  await git(root, "clone", "-q", canonical, outsider);
  const tip = await repository.commit(outsider, new Map(), main, "-m", "Begin");
  await git(outsider, "push", "-q", "origin", "main");
  await git(root, "clone", "-q", canonical, rig);
  const sandbox = seed % 7 === 0 ? "[sandbox]\noverlay = false\n" : "";
  write(home, { "config.toml": `[workspaces]\nspares = ${seed % 5 === 0 ? 1 : 0}\n${sandbox}` });
  await machine.ask(null, "rig", "add", rig, "--name", "shop");

  const run = productOn(machine, {
    share: kills,
    random: seeded(seed, "kills"),
    count(what) {
      note(`(the ${what} is killed)`);
      count(`kills of a ${what}`);
    },
  });

  async function slipway<Data>(...args: string[]): Promise<Answer<Data>> {
    const answer = await run<Data>(...args);
    note(`slipway ${args.join(" ")}: ${outcomeOf(answer)}`);
    return answer;
  }

  async function must<Data>(...args: string[]): Promise<Data> {
    const answer = await slipway<Data>(...args);
    if (answer.error) throw new Violation("wrong answer", `\`slipway ${args.join(" ")}\` was ${outcomeOf(answer)}`);
    return answer.data;
  }

  return {
    ...editor,
    ...repository,
    ...{ machine, canonical, rig, outsider, tip, slipway, must, note, count },
    model: { main, landings: [] },
    authors: new Map(),
    finished: new Map(),
    submissions: [],
    isPaused: false,
    leak: undefined,
    purged: [],
  };
}

export const isOpen = ({ answer }: Submission): boolean => ["queued", "testing", "held"].includes(answer.state);

export const submissionsOf = ({ submissions }: World, item: string): Submission[] =>
  submissions.filter(({ version }) => version.item === item);

export const parentOf = ({ authors }: World, { version }: Author): Author | undefined =>
  version.under && authors.get(version.under.item);

export const hasChild = (world: World, author: Author): boolean =>
  [...world.authors.values()].some((other) => parentOf(world, other) === author);
