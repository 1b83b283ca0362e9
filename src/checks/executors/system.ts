// The parts of the operating system that a sandbox shows.
import { join } from "node:path";
import { listFolder } from "../../host/files/files.ts";
import { runProgram } from "../../host/processes/subprocess.ts";

export const SYSTEM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/nix/store"];

const ETC =
  /^(alternatives|ld\.so\.(cache|conf|conf\.d)|ld-musl-.*|localtime|timezone|os-release|debian_version|protocols|services|mime\.types|fonts|chromium\.d|terminfo|ca-certificates|crypto-policies|java(-.*)?|python3[.\d]*|perl|php|R|lsb-release|shells|locale\.alias|magic|xml|sgml|groff|texmf|papersize|ImageMagick-\d|mono|dotnet)$/;
const ETC_PARTS = [
  ...["certs", "cert.pem", "openssl.cnf"].flatMap((part) => [`ssl/${part}`, `pki/tls/${part}`]),
  ...[
    "ssl/ca-bundle.pem",
    "ssl/trust-source",
    "pki/ca-trust",
    "pki/trust",
    "pki/java",
    "maven/m2.conf",
    "maven/logging",
  ],
];

const SUSE_CERTIFICATES = "/var/lib/ca-certificates";

/** Not all of `/System`: the users' files are mounted below it. Apple's `git`, `make` and `cc` lead into Xcode. */
const MAC_PATHS = [
  ...["Library", "Cryptexes", "iOSSupport", "Volumes/Preboot/Cryptexes"].map((name) => join("/System", name)),
  ...["Apple", "Developer/CommandLineTools", "Fonts", "Frameworks", "Java", "Perl"].map((name) =>
    join("/Library", name),
  ),
  ...["db/dyld", "db/timezone", "db/xcode_select_link", "select/developer_dir", "select/sh"].map((name) =>
    join("/var", name),
  ),
  ...["/Applications/Xcode.app", "/Library/Preferences/com.apple.dt.Xcode.plist"],
];

export const systemPaths = (): string[] => [
  ...SYSTEM_FOLDERS,
  ...(process.platform === "darwin" ? MAC_PATHS : [SUSE_CERTIFICATES]),
  ...[...listFolder("/etc").filter((name) => ETC.test(name)), ...ETC_PARTS].map((name) => join("/etc", name)),
];

export const RESOLVER_FILES = ["/etc/resolv.conf", "/etc/gai.conf", "/etc/host.conf"];

/** For a sandbox that cannot put files of its own in their place. */
export const NAME_FILES = ["/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf"];

export const USER = { name: "slipway", id: "1000" };

/** The files of `/etc` that are written for the sandbox, so that it learns nothing of the host's users. */
export const generatedEtc = (home: string, uid = USER.id, gid = USER.id): Record<string, string> => ({
  passwd: `${USER.name}:x:${uid}:${gid}::${home}:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n`,
  group: `${USER.name}:x:${gid}:\nnogroup:x:65534:\n`,
  hostname: "localhost\n",
  "machine-id": `${"5119".repeat(8)}\n`,
  hosts: "127.0.0.1 localhost\n::1 localhost\n",
  "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
});

/** The shared libraries that a program loads, its loader included. */
export async function librariesOf(program: string, path: string | undefined): Promise<string[]> {
  const { stdout } = await runProgram("ldd", [program], { env: { PATH: path } });
  return [...new Set(stdout.match(/\/\S+(?= \(0x)/g))];
}
