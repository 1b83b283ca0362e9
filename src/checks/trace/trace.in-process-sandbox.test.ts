import { cpSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openStage } from "../../../test/stage.ts";
import { createWorld } from "../../../test/world.ts";
import { homeFolderOf, temporaryFolderOf } from "../executors/step-environment.ts";
import { interpreterOf, readStart } from "./interpreter.ts";
import { openTrace } from "./trace.ts";

/** A stage whose place has these files. A value `-> x` makes a link. */
async function tracedStage(files = {}, { overlay = true } = {}) {
  const world = createWorld();
  const { run, stage, executor } = await openStage(world, world.repository(), overlay ? { lower: [] } : {});
  expect(await executor.whyNoTrace()).toBeUndefined();
  for (const [name, content] of Object.entries(files)) {
    const path = join(stage.folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "string" && content.startsWith("-> ")) symlinkSync(content.slice(3), path);
    else writeFileSync(path, content, { mode: 0o755 });
  }
  const copy = join(world.root, "before");
  cpSync(stage.folder, copy, { recursive: true, verbatimSymlinks: true });
  const now = { place: stage.overlay?.upper ?? stage.folder, home: homeFolderOf(stage), tmp: temporaryFolderOf(stage) };
  const before = { place: copy, home: "/dev/null", tmp: "/dev/null" };
  const at = (roots, path) =>
    Buffer.from(
      path.replace(/^\w+/, (root) => roots[root]),
      "latin1",
    );
  function linkAt(path) {
    try {
      return readlinkSync(at(before, path), "latin1");
    } catch {
      return undefined;
    }
  }
  return async (script) => {
    const trace = openTrace({ linkAt, startOf: (path, when) => readStart(at(when === "now" ? now : before, path)) });
    const { output, ...result } = await run(script, { trace: trace.write });
    expect({ ...result, output }).toMatchObject({ kind: "exited", status: 0 });
    return { ...trace.end(), output };
  };
}

const PYTHON = "import ctypes, os, socket, threading; c = ctypes.CDLL(None, use_errno=True)";
const python = (code) => `python3 -ISc '${PYTHON}\n${code}'`;

/** A real program, with another loader named in its header. */
function withLoader(name) {
  const program = readFileSync("/bin/sh");
  program.write(`${name}\0`, program.indexOf(interpreterOf(program)));
  return program;
}

/** Each runs in a folder of its own: [script, its files, what it must read there and no more]. */
const WAYS = {
  plain: ["cat a; test -e b; stat c; ls d", { a: "", c: "", "d/e": "", unread: "" }, "a b c d:listing"],
  child: ["cd a; sh -c 'cd b && test -r c'; test -x d", { "a/b/c": "" }, "a a/b a/b/c a/d"],
  up: ["cat a/../b; test -e none/../c", { "a/x": "", b: "" }, "a b none c"],
  links: ["cat a/f", { a: "-> b/c", "b/c": "-> ../d", "d/f": "-> g", "d/g": "" }, "a b b/c d/f d/g"],
  linkup: ["test -r a/../f", { a: "-> b/c", "b/c/x": "" }, "a b/c b/f"],
  unfollowed: ["readlink a; test -h b", { a: "-> x", b: "-> y" }, "a b"],
  loop: ["test -e a", { a: "-> b", b: "-> a" }, "a b"],
  notfolder: ["test -e a/b/c", { a: "" }, "a a/b a/b/c"],
  outandback: ["test -r a", { a: "-> /usr/../slipway/place/outandback/b" }, "a b"],
  proc: ["test -r /proc/self/cwd/a; test -r /proc/1/root$PWD/b; cat /dev/fd/3 3<c", { c: "" }, "a b c"],
  madelink: ["ln -s a l; test -r l/f; rm l; ln -s b l; test -r l/g", { "a/f": "" }, "l a/f a/g b/g l/f l/g"],
  removedlink: ["rm l; mkdir l; ln -s ../b l/m; test -r l/m", { l: "-> a" }, "l a a/m b"],
  moved: ["mv a/b c; test -r c/l", { "a/b/l": "-> ../f" }, "a/b:below c:listing c/l f"],
  carried: ["cd a/b; mv ../b ../../c/d; test -r ../f", { "a/b/x": "", "c/x": "" }, "a a/b:below c c/d:listing c/f"],
  hardlink: ["ln -P a/l m; test -r m", { "a/l": "-> f" }, "a/l m f"],
  notempty: ["rmdir a; mkdir b", { "a/f": "", "b/f": "" }, "a:listing b"],
  write: ["echo > a/f", { "a/x": "" }, "a a/f"],
  script: ["./a", { a: "#!b\n", b: "#! l -x\n", l: "-> c", c: readFileSync("/bin/sh") }, "a b l c"],
  written: ["echo '#!tool' > a; chmod +x a; ./a", { tool: readFileSync("/bin/sh") }, "a tool"],
  loader: ["./a -c :", { a: withLoader("ld") }, "a ld"],
  descriptors: [
    python(`a = os.open("a", 0); os.access("f", 0, dir_fd=a); os.listdir(os.open("b", 0, dir_fd=a))
os.fchdir(a); os.access("g", 0)`),
    { "a/b/x": "" },
    "a a/f a/b:listing a/g",
  ],
  thread: [
    python('t = threading.Thread(target=os.chdir, args=["a"]); t.start(); t.join(); os.access("f", 0)'),
    { "a/x": "" },
    "a a/f f",
  ],
  threadexec: [
    python(
      'threading.Thread(target=os.execv, args=["a", ["sh", "-c", "test -r f"]]).start(); threading.Event().wait()',
    ),
    { a: readFileSync("/bin/sh") },
    "a f",
  ],
  rare: [
    python(`c.getxattr(b"a", b"user.a", 0, 0); c.llistxattr(b"b", 0, 0); c.statvfs(b"c", ctypes.create_string_buffer(512))
c.inotify_add_watch(c.inotify_init(), b"d", 1); c.truncate(b"e", 0); c.utimes(b"f", 0); c.mkfifo(b"g", 0)
c.access(b"h" * 5000, 0); c.access(1, 0); c.faccessat(99, b"i", 0, 0)`),
    {},
    "a b c d e f g",
  ],
  exchange: [python('assert c.renameat2(-100, b"a", -100, b"b", 2) == 0'), { a: "", b: "" }, "a:below b:below"],
  sockets: [
    python(`s = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM); s.bind("a"); s.connect_ex("b")
for send in [lambda: s.sendto(b"", "c"), lambda: s.sendmsg([b""], [], 0, "d")]:
  try: send()
  except OSError: pass`),
    {},
    "a b c d",
  ],
  names: [`cat ./*; test -e "$(printf '\\377')"`, { 'a "\\\n<>,) = é': "" }, undefined],
};

test("each way of reading is recorded, and nothing beside it", async () => {
  const ways = Object.entries(WAYS);
  const files = ways.flatMap(([way, [, own]]) =>
    Object.entries({ ...own, keep: "" }).map(([name, content]) => [`${way}/${name}`, content]),
  );
  // An overlay would refuse to rename a folder, and `mv` would copy it.
  const run = await tracedStage(Object.fromEntries(files), { overlay: false });
  const scripts = ways.map(([way, [script]]) => `(cd ${way}; ${script}) 2>/dev/null`);
  const { paths, git, unaccounted } = await run(`${scripts.join("\n")}\ntest -e ~/a || test -e /var/tmp/b || :`);
  expect({ git, unaccounted }).toEqual({ git: false, unaccounted: undefined });
  const readIn = (way) =>
    [...paths]
      .filter(([path]) => path.startsWith(`place/${way}/`) && !path.endsWith(".python-version"))
      .map(([path, kind]) => path.slice(`place/${way}/`.length) + (kind === "entry" ? "" : `:${kind}`))
      .sort();
  for (const [way, [, , read]] of ways) if (read) expect.soft(readIn(way), way).toEqual(read.split(" ").sort());
  expect(readIn("names")).toEqual(['a "\\\n<>,) = \xc3\xa9', "keep", "\xff"]);
  expect([paths.get("home/a"), paths.get("tmp/b")]).toEqual(["entry", "entry"]);
});

test("git's metadata counts, but not what every candidate has alike", async () => {
  const run = await tracedStage();
  const alike = await run("cat .git /slipway/git/config; test -d /slipway/git; test ! -e /slipway/git/info/exclude");
  expect(alike).toMatchObject({ git: false });
  expect([...alike.paths.keys()]).toEqual(["place"]);
  const { git, unaccounted } = await run("git log -1");
  expect({ git, unaccounted }).toEqual({ git: true, unaccounted: undefined });
});

test("calls that strace cannot follow fail, and other ways round it are unaccounted", async () => {
  const run = await tracedStage({ "a/f": "" });
  const numbers = python("print([(c.syscall(n, 0, 0, 0, 0), os.strerror(ctypes.get_errno()))[1] for n in (425, 452)])");
  const refused = await run(numbers);
  expect(refused.output.match(/not implemented/g)).toHaveLength(2);
  expect(refused.unaccounted).toBeUndefined();
  expect((await run("exec 3<a; test -e /dev/fd/3/f")).unaccounted).toBe("it reached a path through /proc");
  expect((await run("unshare -U true; :")).unaccounted).toBe("it called unshare");
  expect((await run(python('c.chroot(b"a")'))).unaccounted).toBe("it called chroot");
});

test("Node, npm and a process that is killed are all accounted for", async () => {
  const run = await tracedStage({
    "package.json": '{ "scripts": { "test": "node test.js" } }',
    "test.js": `const { Worker, isMainThread } = require("worker_threads");
      if (isMainThread) new Worker(__filename).on("message", () => process.kill(process.pid, 9));
      else fs.promises.readFile("data").then(() => {
        require("worker_threads").parentPort.postMessage(0);
        for (;;) fs.existsSync("data");
      });`.replaceAll("fs.", 'require("fs").'),
    data: "",
  });
  const { paths, unaccounted } = await run("! npm test");
  expect([unaccounted, paths.get("place/data"), paths.has("place/README.md")]).toEqual([undefined, "entry", false]);
});
