// Tiny packages for npm, Python, Cargo and Go, served on loopback in each one's own protocol.
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";

type Files = Record<string, string>;
export type Language = "node" | "python" | "cargo" | "go";

const hashOf = (kind: string, bytes: Buffer, encoding: "hex" | "base64" = "hex"): string =>
  createHash(kind).update(bytes).digest(encoding);

function tarball(files: Files): Buffer {
  const entries = Object.entries(files).flatMap(([name, text]) => {
    const head = Buffer.alloc(512);
    const size = text.length.toString(8).padStart(11, "0");
    head.write(name);
    head.write(`0000644\x000000000\x000000000\0${size}\x0013000000000\0        0`, 100);
    head.write("ustar\x0000", 257);
    const sum = head.reduce((total, byte) => total + byte, 0);
    head.write(`${sum.toString(8).padStart(6, "0")}\0`, 148);
    return [head, Buffer.from(text.padEnd(Math.ceil(text.length / 512) * 512, "\0"))];
  });
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(1024)]));
}

/** Numbers of two bytes each, the low byte first. No file here needs more. */
const shorts = (...values: number[]): Buffer => Buffer.from(new Uint16Array(values).buffer);

function zip(files: Files): Buffer {
  const [bodies, index] = [[] as Buffer[], [] as Buffer[]];
  for (const [name, text] of Object.entries(files)) {
    const checksum = gzipSync(text).subarray(-8, -4);
    const sizes = shorts(text.length, 0, text.length, 0, name.length, 0);
    const about = Buffer.concat([shorts(20, 0, 0, 0, 0x2821), checksum, sizes]);
    const offset = Buffer.concat(bodies).length;
    index.push(Buffer.from("PK\x01\x02"), shorts(20), about, shorts(0, 0, 0, 0, 0, offset, 0), Buffer.from(name));
    bodies.push(Buffer.from("PK\x03\x04"), about, Buffer.from(name + text));
  }
  const [body, list, count] = [Buffer.concat(bodies), Buffer.concat(index), Object.keys(files).length];
  const end = shorts(0, 0, count, count, list.length, 0, body.length, 0, 0);
  return Buffer.concat([body, list, Buffer.from("PK\x05\x06"), end]);
}

interface Release {
  /** Where its archive is served. */
  readonly path: string;
  readonly archive: Buffer;
  /** What is served beside it, given the entries of every release so far. */
  readonly entry: unknown;
  pages(entries: unknown[]): Files;
}

const RELEASES: Record<Language, (url: string, name: string, version: string, code: string) => Release> = {
  node(url, name, version, code) {
    const manifest = { name, version, bin: { [name]: "index.js" } };
    const script = `#!/usr/bin/env node\n${code}`;
    const archive = tarball({ "package/package.json": JSON.stringify(manifest), "package/index.js": script });
    const path = `/${name}/-/${name}-${version}.tgz`;
    const integrity = `sha512-${hashOf("sha512", archive, "base64")}`;
    const entry = [version, { ...manifest, dist: { tarball: url + path, integrity, shasum: hashOf("sha1", archive) } }];
    const pages = (entries: unknown[]): Files => {
      const versions = Object.fromEntries(entries as [string, unknown][]);
      const time = Object.fromEntries(Object.keys(versions).map((each) => [each, "2020-01-01T00:00:00.000Z"]));
      return { [`/${name}`]: JSON.stringify({ name, "dist-tags": { latest: version }, versions, time }) };
    };
    return { path, archive, entry, pages };
  },
  python(_url, name, version, code) {
    const [info, file] = [`${name}-${version}.dist-info`, `${name}-${version}-py3-none-any.whl`];
    const about = `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`;
    const archive = zip({
      [`${name}.py`]: code,
      [`${info}/METADATA`]: about,
      [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      [`${info}/RECORD`]: "",
    });
    const entry = `<a href="/${file}#sha256=${hashOf("sha256", archive)}" data-core-metadata="true">${file}</a>`;
    const pages = (entries: unknown[]) => ({ [`/simple/${name}/`]: entries.join(""), [`/${file}.metadata`]: about });
    return { path: `/${file}`, archive, entry, pages };
  },
  cargo(url, name, vers, code) {
    const archive = tarball({
      [`${name}-${vers}/Cargo.toml`]: `[package]\nname = "${name}"\nversion = "${vers}"\nedition = "2021"\n`,
      [`${name}-${vers}/src/lib.rs`]: code,
    });
    const entry = JSON.stringify({ name, vers, deps: [], features: {}, cksum: hashOf("sha256", archive) });
    const pages = (entries: unknown[]) => ({
      "/config.json": JSON.stringify({ dl: `${url}/crates` }),
      [`/${name.slice(0, 2)}/${name.slice(2, 4)}/${name}`]: entries.join("\n"),
    });
    return { path: `/crates/${name}/${vers}/download`, archive, entry, pages };
  },
  go(_url, name, version, code) {
    const [module, entry] = [`example.test/${name}`, `v${version}`];
    const manifest = `module ${module}\n\ngo 1.21\n`;
    const archive = zip({
      [`${module}@${entry}/go.mod`]: manifest,
      [`${module}@${entry}/a.go`]: `package ${name}\n${code}`,
    });
    const pages = (entries: unknown[]) => ({
      [`/${module}/@v/list`]: entries.join("\n"),
      [`/${module}/@v/${entry}.info`]: JSON.stringify({ Version: entry }),
      [`/${module}/@v/${entry}.mod`]: manifest,
    });
    return { path: `/${module}/@v/${entry}.zip`, archive, entry, pages };
  },
};

export async function startRegistry(language: Language) {
  const [pages, archives] = [new Map<string, string>(), new Map<string, { name: string; archive: Buffer }>()];
  const entries = new Map<string, unknown[]>();
  const downloads: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    const [page, release] = [pages.get(url), archives.get(url)];
    if (release) downloads.push(release.name);
    response.writeHead(page || release ? 200 : 404, {
      "content-type": release ? "application/octet-stream" : page?.startsWith("<") ? "text/html" : "application/json",
      "cache-control": release ? "public, max-age=31536000, immutable" : "no-cache",
    });
    response.end(release?.archive ?? page);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  function publish(name: string, version = "1.0.0", code = ""): void {
    const release = RELEASES[language](url, name, version, code);
    const all = [...(entries.get(name) ?? []), release.entry];
    entries.set(name, all);
    archives.set(release.path, { name: `${name}@${version}`, archive: release.archive });
    for (const [path, text] of Object.entries(release.pages(all))) pages.set(path, text);
  }

  function close(): void {
    server.closeAllConnections();
    server.close();
  }

  /** `takeDownloads` gives the archives that were asked for since it was last called. */
  return { url, publish, close, takeDownloads: (): string[] => downloads.splice(0).sort() };
}
