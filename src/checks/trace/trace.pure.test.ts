import fc from "fast-check";
import { expect, test } from "vitest";
import { interpreterOf } from "./interpreter.ts";
import { openTrace } from "./trace.ts";

const START = [
  '1 execve("/usr/bin/bwrap", 0x1, 0x2) = 0',
  '2 chdir("/slipway/place") = 0',
  '2 execve("/proc/self/exe", 0x1, 0x2) = 0',
];
const exit = (pid) => `${pid} +++ exited with 0 +++`;
const streamOf = (lines) => Buffer.from(`${[...START, ...lines, exit(2), exit(1)].join("\n")}\n`, "latin1");

function read(chunks, links = {}, starts = {}) {
  const trace = openTrace({
    linkAt: (path) => new Map(Object.entries(links)).get(path),
    startOf: (path) => starts[path],
  });
  for (const chunk of chunks) trace.write(chunk);
  return trace.end();
}

/** What the lines read in the place, or why that is not known. */
function readBy(lines, links, starts) {
  const { paths, unaccounted } = read([streamOf(lines)], links, starts);
  return unaccounted ?? [...paths.keys()].flatMap((path) => /^place\/(.*)/s.exec(path)?.[1] ?? []).sort();
}

const FORK = "clone(child_stack=NULL, flags=SIGCHLD";
const THREAD = "clone3({flags=CLONE_VM|CLONE_FS|CLONE_THREAD, exit_signal=0}";
const looks = (pid, path) => `${pid} access("${path}", F_OK) = 0`;

test("a child that speaks before its parent's clone returns is in its parent's folder, also with a used number", () => {
  const child = (name) => [`2 ${FORK} <unfinished ...>`, looks(3, name), "2 <... clone resumed>) = 9", exit(3)];
  expect(readBy(['2 chdir("a") = 0', ...child("f"), '2 chdir("../b") = 0', ...child("g")])).toEqual([
    "a",
    "a/f",
    "b",
    "b/g",
  ]);
});

test("a child of one of two parents is in either's folder, until a call shows which", () => {
  const two = [`2 ${FORK}) = 8`, '3 chdir("a") = 0', `2 ${FORK}) = 9`, `3 ${FORK}) = 10`];
  const shown = '4 faccessat(AT_FDCWD</slipway/place/a>, "g", F_OK) = 0';
  const lines = [...two, looks(4, "f"), shown, looks(4, "h"), ...[3, 4, 5].map(exit)];
  expect(readBy(lines)).toEqual(["a", "a/f", "a/g", "a/h", "f"]);
});

test("a change of folder or a new link counts for other threads from the start of its call", () => {
  const overlapping = (call, other) => [
    `2 ${THREAD}, 88) = 9`,
    `3 ${call} <unfinished ...>`,
    other,
    `3 <... ${call.split("(")[0]} resumed>) = 0`,
    exit(3),
  ];
  const inOldFolder = '2 faccessat(AT_FDCWD</slipway/place>, "f", F_OK) = 0';
  expect(readBy(overlapping('chdir("a"', inOldFolder))).toEqual(["a", "a/f", "f"]);
  expect(readBy(overlapping('symlink("a", "l"', looks(2, "l")))).toEqual(["a", "l"]);
});

test("links are found after any chain of moves, even one that goes round", () => {
  const moves = ["a/x t", "t a", "a b", "b a"].map((pair) => `2 rename("${pair.replace(" ", '", "')}") = 0`);
  expect(readBy([...moves, looks(2, "a/l")], { "place/a/x/l": "../f" })).toContain("f");
});

test("a folder that is renamed takes along the processes in it", () => {
  expect(readBy(['2 chdir("a") = 0', '2 rename("../a", "../b/c") = 0', looks(2, "../f")])).toContain("b/f");
});

test("32-bit calls are read, and a call that a kill cut off or the kernel lacks is no obstacle", () => {
  const lines = ['2 stat64("a", 0x1) = 0', "2 syscall_0x3e7(0, 0) = -1 ENOSYS (Function not implemented)"];
  expect(readBy([...lines, "2 access(0x7f00, F_OK <unfinished ...>"])).toEqual(["a"]);
});

const WRITE = '2 openat(AT_FDCWD</slipway/place>, "a", O_WRONLY|O_CREAT, 0777) = 3</slipway/place/a>';
const RUN = '2 execve("a", 0x1, 0x2) = 0';

test.each([
  [['2 mount("a", "b", NULL, MS_BIND, NULL) = 0'], "it called mount"],
  [["2 syscall_0x3e7(0, 0) = 0"], "it called syscall_0x3e7"],
  [["2 ptrace(PTRACE_TRACEME) = -1 EPERM (Operation not permitted)"], "it called ptrace"],
  [["2 seccomp(SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, 0x1) = 3"], "it called seccomp"],
  [[`2 ${FORK}|CLONE_UNTRACED) = 9`], "cannot be traced"],
  [['2 access("a"..., F_OK) = 0'], "could not be read"],
  [["2 access(0x7f00, F_OK) = 0"], "could not be read"],
  [["2 getdents64(3, 0x1, 9) = 0"], "could not be read"],
  [['2 openat2(3</slipway/place>, "/a", {flags=O_RDONLY, resolve=RESOLVE_IN_ROOT}, 24) = 4'], "another root"],
  [[looks(2, "/proc/7/cwd/a")], "through /proc"],
  [['2 chdir("/dev/fd/3") = 0'], "through /proc"],
  [['2 execveat(3</memfd:a>(deleted), "", 0x1, 0x2, AT_EMPTY_PATH) = 0'], "has no name"],
  [[WRITE, RUN, '2 open("a", O_RDONLY) = 3</slipway/place/a>'], "a script that it then removed"],
  [[looks(2, "a/".repeat(300))], "too deep"],
  [[looks(3, "a")], "from nowhere"],
  [["2 <... access resumed>) = 0"], "had not begun"],
  [[`2 ${FORK}) = 9`, looks(3, "a")], "ended early"],
  [[looks(2, "a".repeat(2 ** 20))], "too long"],
])("is unaccounted: %#", (lines, reason) => {
  expect(readBy(lines)).toEqual(expect.stringContaining(reason));
});

test("a compiled program may be made, run and removed, but one whose loader is out of reach is unaccounted", () => {
  expect(readBy([WRITE, RUN, '2 unlink("a") = 0'])).toEqual(["a"]);
  expect(readBy([RUN], {}, { "place/a": Buffer.from("\x7fELF\x02\x01") })).toBe("a program's loader could not be read");
});

test("memory is bounded", () => {
  const deep = Array.from({ length: 300 }, (_, index) => looks(2, `${index}${"/a-long-folder-name".repeat(200)}`));
  expect(readBy(deep)).toBe("it used too many paths");
});

const ESCAPES = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r", "\v": "\\v", "\f": "\\f" };

/** As strace prints a name: in octal, with all three digits only before a digit. */
const escaped = (name, odd = /[^ -~]|["\\]/g) =>
  name.replace(odd, (byte, at) => {
    const octal = byte.charCodeAt(0).toString(8);
    return ESCAPES[byte] ?? `\\${/[0-7]/.test(name[at + 1] ?? "") ? octal.padStart(3, "0") : octal}`;
  });

const byte = fc.integer({ min: 1, max: 255 }).map((code) => String.fromCharCode(code));
const SYNTAX = ['"', "\\", "<", ">", ", ", ") = 0", "7", " <unfinished ...>", "O_NOFOLLOW", "AT_FDCWD"];
const name = fc
  .string({ unit: fc.oneof(byte, fc.constantFrom(...SYNTAX)), minLength: 1 })
  .filter((text) => !/\/|^\.\.?$|^\.git$/.test(text));

test("any name comes back as it was, from a string and from a descriptor", () => {
  const property = fc.property(name, name, (folder, file) => {
    const descriptor = `3</slipway/place/${escaped(folder, /[^ -~]|["\\<>]/g)}>`;
    const lines = [`2 faccessat(${descriptor}, "${escaped(file)}", F_OK) = 0`];
    const link = `${folder}/${file}`;
    expect(readBy(lines, { [`place/${link}`]: "/slipway/place/t/t/t" })).toEqual([link, "t/t/t"].sort());
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

const path = fc
  .array(fc.constantFrom("a", "b", "l", "..", ""), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.join("/"));
const line = fc.oneof(
  fc.tuple(fc.constantFrom("access", "chdir", "rmdir", "execve"), path).map(([call, a]) => `2 ${call}("${a}") = 0`),
  fc
    .tuple(fc.constantFrom("rename", "symlink", "link"), path, path)
    .map(([call, a, b]) => `2 ${call}("${a}", "${b}") = 0`),
);
const stream = fc.array(line).map(streamOf);
const LINKS = { "place/l": "a/b", "place/a/l": ".." };

test("damaged bytes never throw, and how a stream is cut makes no difference", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
  const bytes = fc.oneof(stream, stream, fc.uint8Array().map(Buffer.from));
  const property = fc.property(bytes, damage, fc.integer({ min: 1, max: 60 }), (whole, changes, size) => {
    for (const [at, value] of changes) whole[at % whole.length] = value;
    const chunks = [];
    for (let at = 0; at < whole.length; at += size) chunks.push(whole.subarray(at, at + size));
    const reads = read([whole], LINKS);
    expect(read(chunks, LINKS)).toEqual(reads);
    expect(reads.unaccounted ?? "").not.toContain("Error");
    expect(() => interpreterOf(Buffer.concat([Buffer.from("\x7fELF"), whole]))).not.toThrow();
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a stream that stops anywhere before its end is unaccounted", () => {
  const property = fc.property(stream, fc.nat(), (whole, at) => {
    expect(read([whole.subarray(0, at % whole.length)])).toMatchObject({ git: true, unaccounted: expect.any(String) });
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
