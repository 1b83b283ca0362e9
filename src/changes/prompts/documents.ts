// Finds and reads what a repository says about itself: its instructions, READMEs and manifests.
import type { Git } from "../../git/git.ts";
import { nameOf, parentOf } from "../../git/objects/tree-index.ts";
import type { TreeEntry } from "../../git/objects/trees.ts";
import { foldersAbove } from "./folders.ts";
import { type Document, outermostFirst } from "./parts.ts";
import { type TreeFiles, treeFiles } from "./tree-files.ts";

const INSTRUCTIONS = /^(agents|claude)\.md$/i;
const README = /^readme(\.(md|markdown|mdx|rst|txt|adoc|org))?$/i;
const MANIFESTS = new Set(
  `package.json pnpm-workspace.yaml deno.json deno.jsonc cargo.toml go.mod go.work pyproject.toml setup.cfg setup.py
  requirements.txt pipfile gemfile composer.json pom.xml build.gradle build.gradle.kts settings.gradle
  settings.gradle.kts build.sbt mix.exs pubspec.yaml package.swift cmakelists.txt meson.build module.bazel makefile
  justfile`.split(/\s+/),
);
const FOREIGN = /(^|\/)(node_modules|vendor|third[_-]party|testdata|(__)?fixtures(__)?)\//i;

/** Of each kind. The others are only named. */
const MOST_READ = 24;
/** Past so many, a monorepo's other packages would only repeat each other. */
const ENOUGH_MANIFESTS = 8;
const MOST_IMPORTS = 32;

type Found = Pick<Document, "kind" | "isCentral"> & { readonly path: string };

const isManifest = (name: string): boolean => MANIFESTS.has(name.toLowerCase()) || /\.(cs|fs)proj$/i.test(name);

/** The folder that a file speaks for. */
const scopeOf = (path: string): string => parentOf(path).replace(/(^|\/)\.claude$/, "");

/** Those of the root and of the named folders come first. */
function findDocuments(files: readonly string[], named: readonly string[]): Found[] {
  const central = new Set(["", ...named, ...named.flatMap(foldersAbove)]);
  const packages = new Set(["", ...files.filter((path) => isManifest(nameOf(path))).map(parentOf)]);
  const readmes = files.filter((path) => README.test(nameOf(path)));
  // Where forges look for the repository's own.
  const front = ["", ".github", "docs"].flatMap((folder) => readmes.filter((path) => parentOf(path) === folder))[0];
  function kindOf(path: string): Found["kind"] | undefined {
    const [name, scope] = [nameOf(path), scopeOf(path)];
    if (isManifest(name)) return "manifest";
    if (README.test(name)) return path === front || (scope && central.has(scope)) ? "readme" : undefined;
    // A `docs/agents.md` is a page about agents.
    if (!INSTRUCTIONS.test(name) || !(packages.has(scope) || /^[A-Z]+\./.test(name))) return undefined;
    return scope ? "folder-instructions" : "instructions";
  }
  return outermostFirst(files.filter(kindOf))
    .map((path) => ({
      path,
      kind: kindOf(path) as Found["kind"],
      isCentral: path === front || central.has(scopeOf(path)),
    }))
    .filter(({ path, isCentral }) => isCentral || !FOREIGN.test(path))
    .sort((a, b) => Number(b.isCentral) - Number(a.isCentral));
}

/** The paths of `@path`, which counts only outside code. One from `/` or `~` is not in the repository. */
function importsOf(path: string, text: string): string[] {
  const prose = text.replace(/^ *(```|~~~)[\s\S]*?^ *\1|`[^`\n]*`/gm, "");
  const names = [...prose.matchAll(/(?<=^|\s)@([^\s/~](?:\S*[^\s.,;:!?)])?)/g)].map(([, name]) => name);
  return [...new Set(names)].slice(0, MOST_IMPORTS).map((name) => `${parentOf(path)}/${name}`);
}

async function readAll(tree: TreeFiles, found: readonly Found[]): Promise<Document[]> {
  const documents: Document[] = [];
  const byContent = new Map<string, string[]>();
  const imported = new Set<string>();
  const counts = new Map<Found["kind"], number>();
  async function read(each: Found): Promise<void> {
    const { path, kind, isCentral } = each;
    const count = (counts.get(kind) ?? 0) + 1;
    counts.set(kind, count);
    const most = kind === "manifest" && !isCentral ? ENOUGH_MANIFESTS : MOST_READ;
    const isFull = count > most && !imported.has(path);
    const file = isFull ? undefined : await tree.find(path);
    const twins = file && byContent.get(file.id);
    if (twins) return void (twins.includes(path) || twins.push(path));
    const text = file && (await tree.text(file));
    if (text === "") return;
    const paths = [path];
    documents.push({ kind, isCentral, paths, text });
    if (!file || !text) return;
    byContent.set(file.id, paths);
    for (const name of kind.endsWith("instructions") ? importsOf(file.path, text) : []) {
      const target = imported.size < MOST_IMPORTS && (await tree.find(name));
      if (!target || imported.has(target.path)) continue;
      imported.add(target.path);
      // A README or a manifest keeps to its own share.
      if (!found.some((other) => other.path === target.path && !other.kind.endsWith("instructions")))
        await read({ ...each, path: target.path });
    }
  }
  for (const each of found) await read(each);
  return documents;
}

/** A file that is there under several names, by a link or as a copy, is read once. */
export function readDocuments(git: Git, entries: readonly TreeEntry[], named: readonly string[]): Promise<Document[]> {
  const files = entries.map(({ path }) => path);
  return readAll(treeFiles(git, entries), findDocuments(files, named));
}
