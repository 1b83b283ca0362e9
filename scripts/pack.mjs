// The chunks travel in one file, each with its V8 bytecode. Finding and compiling fifty files cost a command more than
// its own work did. A process keeps the file open, so one that outlives an upgrade goes on with the code that it began with.
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** What makes a chunk a function. The build adds it, so that its source maps count it. */
export const WRAPPER = { banner: '(function(module,require){"use strict";', footer: "})" };

/** Another version of Node rejects the bytecode, and compiles the source instead. */
function bytecode(source, filename) {
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  return script.createCachedData();
}

/** The length of the index, the index (name to offset, source length and bytecode length), then the parts. */
export function pack(chunks) {
  const [index, parts] = [{}, []];
  let offset = 0;
  for (const [name, code] of chunks) {
    const [source, compiled] = [Buffer.from(code), bytecode(code, name)];
    index[name] = [offset, source.length, compiled.length];
    parts.push(source, compiled);
    offset += source.length + compiled.length;
  }
  const [length, json] = [Buffer.alloc(4), Buffer.from(JSON.stringify(index))];
  length.writeUInt32LE(json.length);
  return Buffer.concat([length, json, ...parts]);
}

/** Goes into the entry point as text, and gives the `require` that every chunk uses. */
export function openPack(require, path) {
  const { openSync, readSync } = require("node:fs");
  const loaded = new Map();
  let file, index, start;
  function read(position, length) {
    const bytes = Buffer.allocUnsafeSlow(length);
    readSync(file, bytes, 0, length, position);
    return bytes;
  }
  return function load(name) {
    if (!name.startsWith("./")) return require(name);
    if (loaded.has(name)) return loaded.get(name).exports;
    file ??= openSync(path);
    start ??= 4 + read(0, 4).readUInt32LE();
    index ??= JSON.parse(read(4, start - 4));
    const [offset, size, compiledSize] = index[name];
    const [source, cachedData] = [read(start + offset, size).toString(), read(start + offset + size, compiledSize)];
    const module = { exports: {} };
    loaded.set(name, module);
    new (require("node:vm").Script)(source, { filename: name, cachedData }).runInThisContext()(module, load);
    return module.exports;
  };
}
