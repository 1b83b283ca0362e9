// Each system's layout is built in a folder, and Slipway runs in a namespace that has it as `/etc`, `/nix` and so on.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { createServer } from "node:https";
import { dirname, join } from "node:path";
import { rootCertificates } from "node:tls";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createWorld, ENTRY, PROJECT, policy } from "../../../test/world.ts";
import { mountArguments } from "./mounts.ts";
import { SYSTEM_FOLDERS } from "./system.ts";

async function secureServer(world) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(world.root, name));
  const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync("openssl", [...words.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const pair = { key: readFileSync(key, "utf8"), cert: readFileSync(cert, "utf8") };
  const server = createServer(pair, (_, response) => response.end("trusted\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const hash = execFileSync("openssl", ["x509", "-hash", "-noout", "-in", cert], { encoding: "utf8" }).trim();
  return { ...pair, hash, curl: `curl -fsS https://localhost:${server.address().port}` };
}

/** What `run` prints as a check on a machine with these files and links, and what `doctor` finds there. */
async function onMachine(world, { files, links, env = {}, binds = [], run }) {
  const layout = join(world.root, "layout");
  world.write(layout, { "etc/passwd": "", ...files });
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(layout, path)), { recursive: true });
    symlinkSync(target, join(layout, path));
  }
  if (files["srv/closed/notes"]) chmodSync(join(layout, "srv/closed"), 0o700);
  const shop = world.repository("shop", { "slipway.toml": policy(`${run}; :`, "network = true") });
  const shown = [...SYSTEM_FOLDERS.filter((path) => path !== "/nix/store"), PROJECT, process.execPath];
  const { mount } = mountArguments({ shown: [...shown, join(PROJECT, "node_modules")], hidden: [], blank: "" });
  const machine = [
    ...["--unshare-user", "--dev-bind", "/dev", "/dev", "--bind", "/proc", "/proc", "--dir", "/tmp", ...mount],
    ...readdirSync(layout).flatMap((name) => ["--bind", join(layout, name), `/${name}`]),
    ...[...binds, "--bind", world.root, world.root, "--chdir", shop.path],
  ];
  const script = `slipway() { "$NODE" "$ENTRY" --json "$@"; }
    slipway rig add . >&2; git branch a "$(git commit-tree -p HEAD -m A HEAD^{tree})"
    slipway doctor > ../doctor; slipway check --branch a >&2; slipway log 1 > ../log; slipway stop >&2`;
  const variables = Object.entries({ ...env, NODE: process.execPath, ENTRY }).flatMap((pair) => ["--setenv", ...pair]);
  await promisify(execFile)("bwrap", [...machine, ...variables, "/bin/sh", "-c", script], { env: world.env });
  const [doctor, log] = ["doctor", "log"].map((name) => JSON.parse(readFileSync(join(world.root, name), "utf8")));
  const findings = Object.fromEntries(doctor.data.checks.map(({ name, message }) => [name, message]));
  return { findings, output: readFileSync(log.data.trials[0].runs[0].log, "utf8") };
}

test("on NixOS a check finds its programs, the names and the certificates, and no more of /etc", async () => {
  const world = createWorld();
  const { cert, curl } = await secureServer(world);
  const bundle = "/nix/store/a-cacert/etc/ssl/certs/ca-bundle.crt";
  const statics = {
    "ssl/certs/ca-certificates.crt": bundle,
    "pki/tls/certs/ca-bundle.crt": bundle,
    hosts: "/nix/store/b-hosts",
    "resolv.conf": "/run/systemd/resolve/stub-resolv.conf",
  };
  world.settings('[sandbox]\nread = ["/etc/hosts"]');
  const { findings, output } = await onMachine(world, {
    files: {
      [bundle]: cert,
      "nix/store/b-hosts": "127.0.0.1 localhost nixos\n",
      "nix/store/e-system/sw/bin/.keep": "",
      "run/systemd/resolve/stub-resolv.conf": "nameserver 127.0.0.1\n",
      "run/secrets/token": "",
      "etc/nixos/configuration.nix": "",
    },
    links: {
      "etc/static": "/nix/store/c-etc/etc",
      ...Object.fromEntries(Object.keys(statics).map((name) => [`etc/${name}`, `/etc/static/${name}`])),
      ...Object.fromEntries(Object.entries(statics).map(([name, target]) => [`nix/store/c-etc/etc/${name}`, target])),
      "run/current-system": "/nix/store/e-system",
    },
    binds: ["--ro-bind", realpathSync("/usr/bin"), "/nix/store/e-system/sw/bin"],
    env: { PATH: "/run/current-system/sw/bin" },
    run: `${curl}; ${curl} --cacert /etc/pki/tls/certs/ca-bundle.crt; cat /etc/hosts /etc/resolv.conf; ls -d /etc/nixos /run/* 2>&-`,
  });
  expect(output).toBe(
    "trusted\ntrusted\n127.0.0.1 localhost nixos\nnameserver 127.0.0.1\n/run/current-system\n/run/systemd\n",
  );
  expect(findings).toMatchObject({ overlay: "works", tracing: "works" });
});

test("other systems' bundles and linked certificates are found, and no key or folder that is linked beside them", async () => {
  const world = createWorld();
  const { cert, key, hash, curl } = await secureServer(world);
  const bundles = {
    "etc/pki/tls/certs/ca-bundle.crt": "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "etc/ssl/cert.pem": "/etc/ca-certificates/extracted/tls-ca-bundle.pem",
    "etc/ssl/ca-bundle.pem": "/var/lib/ca-certificates/ca-bundle.pem",
    "etc/ssl/certs/company.pem": "/srv/closed/ca.pem",
  };
  const unseen = { key: "/srv/open/key.pem", notes: "/srv/closed/notes", folder: "/srv/open" };
  const { output } = await onMachine(world, {
    files: {
      ...Object.fromEntries(Object.values(bundles).map((path) => [path, cert])),
      "srv/open/key.pem": cert + key,
      "etc/ssl/certs/other.pem": rootCertificates[0],
      "srv/closed/notes": "private",
      "srv/own/ca.pem": cert,
      "srv/nix/ca.pem": cert,
      "srv/fonts.conf": "public\n",
    },
    links: {
      ...bundles,
      ...Object.fromEntries(Object.entries(unseen).map(([name, target]) => [`etc/ssl/certs/${name}`, target])),
      [`srv/hashed/${hash}.0`]: "../own/ca.pem",
      "srv/profile": "nix",
      "etc/fonts/conf.d/own.conf": "/srv/fonts.conf",
    },
    env: { PATH: "/usr/bin", SSL_CERT_DIR: "/srv/hashed", NIX_SSL_CERT_FILE: "/srv/profile/ca.pem" },
    run: [
      ...[...Object.keys(bundles), "$NIX_SSL_CERT_FILE"].map((path) => `SSL_CERT_DIR=/none ${curl} --cacert /${path}`),
      `${curl} --capath $SSL_CERT_DIR --cacert /etc/ssl/certs/other.pem; cat /etc/fonts/conf.d/own.conf; find /srv -type f | sort`,
    ].join("; "),
  });
  expect(output).toBe(
    `${"trusted\n".repeat(6)}public\n/srv/closed/ca.pem\n/srv/fonts.conf\n/srv/nix/ca.pem\n/srv/own/ca.pem\n`,
  );
});
