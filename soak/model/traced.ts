// A graph of traced checks, drawn from the seed. Each takes a route to a folder and probes it there, and has a flaw that
// no other check sees, so a read that went unrecorded lets that flaw land.
import { CHECKS, type Check, FOLDERS, filesIn, type Suite, saying, TOOLCHAIN } from "./checks.ts";
import type { File, Tree } from "./files.ts";
import type { Random } from "./random.ts";

const PARTS = ["parts/a", "parts/b (é)"];
const ODD = 'odd/-"a", <b>) = 0\n\\x41 é\'';
/** Not `app`, whose links some probes follow and others do not. */
const PROBED = ["lib", "shared", "pages/(shop)", ODD, ODD, ...PARTS];

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

interface Route {
  /** Leaves a path to the folder, or to a copy of it, in `$d`. */
  readonly run: string;
  /** Where it leads, if not to the folder that it was given. */
  readonly folders?: readonly string[];
  readonly each?: string;
  /** The command of a check that this one needs. */
  readonly maker?: string;
  readonly toolchain?: string;
  readonly link?: File;
}

type Routes = Record<string, (folder: string, id: string) => Route>;

const DIRECT: Routes = {
  path: (folder) => ({ run: `d=${quoted(folder)}` }),
  cd: (folder) => ({ run: `cd app && cd -P ../${quoted(folder)} && d=.` }),
  descriptor: (folder) => ({ run: `exec 3<${quoted(folder)} && cd / && d=/dev/fd/3` }),
  link: (folder, id) => ({ run: `d=ways/${id}`, link: { path: `ways/${id}`, text: `../${folder}`, isLink: true } }),
  "parent-of-link": (folder, id) => ({
    run: `d=ways/${id}/../${quoted(folder)}`,
    link: { path: `ways/${id}`, text: "../app", isLink: true },
  }),
  "own-link": (folder, id) => ({ run: `d=$TMPDIR/${id} && ln -s "$PWD"/${quoted(folder)} $d` }),
  git: (folder, id) => ({ run: `d=$TMPDIR/${id} && mkdir $d && git archive HEAD:${quoted(folder)} | tar -xC $d` }),
};

const copiedTo = (folder: string, copy: string): Route => ({
  run: `d=${copy}`,
  maker: `mkdir -p out && cp -R ${quoted(folder)} ${copy}`,
});

const MADE: Routes = {
  // Only `deps` is in the cache's key.
  installed: (_folder, id) => ({
    run: `d=built/${id}`,
    folders: ["deps"],
    toolchain: `rm -rf built/${id} && cp -R deps built/${id}`,
  }),
  "installed-link": (folder, id) => ({ run: `d=built/${id}`, toolchain: `ln -sfn ../${quoted(folder)} built/${id}` }),
  built: (folder, id) => copiedTo(folder, `out/${id}`),
  "built-at-home": (folder, id) => copiedTo(folder, `$HOME/${id}`),
  "built-link": (folder, id) => ({ run: `d=out/${id}`, maker: `mkdir -p out && ln -s ../${quoted(folder)} out/${id}` }),
};

const EACH: Routes = { each: () => ({ run: "d=$SLIPWAY_EACH", each: "parts/*", folders: PARTS }) };

type Probe = Pick<Check, "run" | "flaws" | "culprits" | "isMendedByDeleting">;
type Probes = Record<string, (folders: readonly string[], id: string) => Probe>;

const filesInAll = (tree: Tree, folders: readonly string[]): File[] => folders.flatMap((each) => filesIn(tree, each));

const printedBy =
  (command: string): Probes[string] =>
  (folders, id) => ({
    run: `! ${command} | grep ^${id}`,
    flaws: () => folders.map((folder) => ({ folder, line: id })),
    culprits: (tree) => filesInAll(tree, folders).filter(saying(id)),
  });

const CONTENT: Probes = {
  children: printedBy(`printf '%s\\0' "$d"/f* | xargs -0 sh -c 'cat "$@"' -`),
  openat: printedBy(`grep -rh '' "$d"/`),
  fchdir: printedBy(`find "$d"/ -type f -execdir cat {} +`),
  // Outside a repository, git is a grep whose threads open the files.
  threads: printedBy(`GIT_DIR=/dev/null git -C "$d" grep --no-index --threads=2 -h ''`),
  size: (folders) => ({
    run: `! find "$d"/ -name 'f*' -size +170c | grep .`,
    flaws: () => folders.map((folder) => ({ folder, line: "long".repeat(12) })),
    culprits: (tree) => filesInAll(tree, folders).filter(({ text }) => text.length > 170),
  }),
};

const namedBy =
  (command: string): Probes[string] =>
  (folders, id) => ({
    run: `! ${command} | grep ${id}.txt`,
    flaws: () => folders.map((folder) => ({ folder, ending: `.é "\n${id}.txt` })),
    culprits: (tree) => filesInAll(tree, folders).filter(({ path }) => path.endsWith(`${id}.txt`)),
    isMendedByDeleting: true,
  });

const LISTING: Probes = { ls: namedBy(`ls "$d"/`), glob: namedBy(`echo "$d"/*`) };

const lacking = (folders: readonly string[], path: string): Probe => ({
  run: `test ! -e "$d"/${quoted(path)}`,
  flaws: () => folders.map((folder) => ({ path: `${folder}/${path}` })),
  culprits: (tree) => folders.flatMap((folder) => tree.get(`${folder}/${path}`) ?? []),
  isMendedByDeleting: true,
});

const ABSENCE: Probes = {
  absent: (folders, id) => lacking(folders, `no ${id} é`),
  "absent-folder": (folders, id) => lacking(folders, `no-${id}/stop`),
};

const NO_FLAWS = { flaws: () => [], culprits: () => [] };

export function tracedSuite({ pick, below, chance }: Random): Suite {
  const draw = <Value>(from: Record<string, Value>) => pick(Object.entries(from)) as [string, Value];
  const routes = [DIRECT, DIRECT, MADE, EACH];
  const drawn = [CONTENT, CONTENT, LISTING, ABSENCE].map((probes, index) => {
    const [id, folder] = [`bad${index}`, pick(PROBED) ?? "lib"];
    const [[way, routeTo], [look, probeOf]] = [draw(routes.splice(below(routes.length), 1)[0] ?? DIRECT), draw(probes)];
    const route = routeTo(folder, id);
    const probe = probeOf(route.folders ?? [folder], id);
    const makers = route.maker ? [{ name: `make-${id}`, run: route.maker, needs: [], ...NO_FLAWS }] : [];
    const [name, run] = [`${id}-${way}-${look}`, `${route.run} && ${probe.run}`];
    const check = { ...probe, name, run, each: route.each, needs: makers.map((maker) => maker.name) };
    return { ...route, checks: [...makers, check] };
  });
  // Half of the fixed checks, since each run costs time.
  const kept = chance(0.5) ? ["fixer", "test"] : ["imports", "app"];
  const fixed = CHECKS.filter(({ name }) => kept.includes(name)).map(({ inputs: _inputs, ...check }) => ({
    ...check,
    needs: check.name === "test" ? ["fixer"] : [],
  }));
  return {
    toolchain: [TOOLCHAIN, ...drawn.flatMap(({ toolchain }) => toolchain ?? [])].join(" && "),
    checks: [...fixed, ...drawn.flatMap(({ checks }): Check[] => checks)].map((check) => ({ ...check, trace: true })),
    victims: drawn.map(({ checks }) => checks.slice(-1)),
    folders: [...FOLDERS, ...PARTS, ODD],
    links: drawn.flatMap(({ link }) => link ?? []),
  };
}
