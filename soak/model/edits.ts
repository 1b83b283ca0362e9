// The changes that authors and outsiders make to a tree.
import { createHash } from "node:crypto";
import { posix } from "node:path";
import { type Check, filesIn, type Suite } from "./checks.ts";
import { type File, nameOf, overwrite, type Tree } from "./files.ts";
import type { Random } from "./random.ts";

export interface Editor {
  readonly random: Random;
  readonly suite: Suite;
  /** A number that nothing has had. */
  next(): number;
}

/** `near` has the files that are likelier to be chosen, so that work touches earlier work. */
export type Edit = (editor: Editor, tree: Tree, near?: readonly string[]) => Tree;

/** The lines above the last make git see a rename as one, and two different files as unrelated. */
function textOf({ next }: Pick<Editor, "next">, name: string, line: string): string {
  const body = [1, 2, 3].map((row) => createHash("sha1").update(`${name}/${row}`).digest("hex"));
  return `${body.join("\n")}\n${line} ${next()}\n`;
}

const put = (tree: Tree, to: File): Tree => overwrite(tree, [{ name: nameOf(to.path), to }]);

export const without = (tree: Tree, files: readonly File[]): Tree =>
  overwrite(
    tree,
    files.map(({ path }) => ({ name: nameOf(path), to: undefined })),
  );

export function addTo(editor: Editor, tree: Tree, folder: string, line = "good", ending = ".txt"): Tree {
  const name = `f${editor.next()}`;
  return put(tree, { path: `${folder}/${name}${ending}`, text: textOf(editor, name, line), isLink: false });
}

const rewrite = (editor: Editor, tree: Tree, file: File, line: string): Tree =>
  put(tree, { ...file, text: textOf(editor, nameOf(file.path), line) });

export const add: Edit = (editor, tree) => addTo(editor, tree, editor.random.pick(editor.suite.folders) ?? "lib");

/** Adds a file when there is none to change. */
const onSomeFile =
  (change: (editor: Editor, tree: Tree, file: File) => Tree, takesLinks = false): Edit =>
  (editor, tree, near = []) => {
    const { pick, chance } = editor.random;
    const files = editor.suite.folders
      .flatMap((folder) => filesIn(tree, folder))
      .filter(({ isLink }) => takesLinks || !isLink);
    const file = (chance(0.5) && pick(files.filter(({ path }) => near.includes(nameOf(path))))) || pick(files);
    return file ? change(editor, tree, file) : add(editor, tree);
  };

export const edit = onSomeFile((editor, tree, file) => rewrite(editor, tree, file, "good"));

export const remove = onSomeFile((_editor, tree, file) => without(tree, [file]), true);

export const rename = onSomeFile(({ random, next, suite }, tree, file) => {
  const folder = (random.chance(0.5) && random.pick(suite.folders)) || posix.dirname(file.path);
  return put(tree, { ...file, path: `${folder}/${nameOf(file.path)}.${next()}.txt` });
});

export const link: Edit = (editor, tree) => {
  const file = editor.random.pick(filesIn(tree, "shared"));
  if (!file) return addTo(editor, tree, "shared");
  return put(tree, { path: `app/f${editor.next()}.link`, text: `../${file.path}`, isLink: true });
};

export const spoil: Edit = (editor, tree) => spoilOneOf(editor, tree, editor.suite.checks);

export function spoilOneOf(editor: Editor, tree: Tree, checks: readonly Check[]): Tree {
  const { pick, chance } = editor.random;
  const flaw = pick(pick(checks)?.flaws(tree) ?? []);
  if (!flaw) return add(editor, tree);
  // Its path is its name, so whoever adds it must add the same.
  if ("path" in flaw) return put(tree, { ...flaw, text: textOf({ next: () => 0 }, flaw.path, "stop"), isLink: false });
  if ("ending" in flaw) return addTo(editor, tree, flaw.folder, "good", flaw.ending);
  if ("file" in flaw) return flaw.line ? rewrite(editor, tree, flaw.file, flaw.line) : without(tree, [flaw.file]);
  const file = chance(0.8) && pick(filesIn(tree, flaw.folder).filter(({ isLink }) => !isLink));
  return file ? rewrite(editor, tree, file, flaw.line) : addTo(editor, tree, flaw.folder, flaw.line);
}

/** Makes every check pass. */
export const mend: Edit = (editor, tree) =>
  editor.suite.checks
    .flatMap(({ culprits, isMendedByDeleting }) => culprits(tree).map((file) => ({ file, isMendedByDeleting })))
    .reduce((mended, { file, isMendedByDeleting }) => {
      const isDeleted = file.isLink || isMendedByDeleting || !mended.has(nameOf(file.path));
      return isDeleted ? without(mended, [file]) : rewrite(editor, mended, file, "mended");
    }, tree);
