// From why bubblewrap fails to what the user can do about it.
import { readText } from "../../../host/files/files.ts";
import { findProgram } from "../../../host/processes/subprocess.ts";

const INSTALLERS = {
  "apt-get": "apt-get install",
  dnf: "dnf install",
  pacman: "pacman -S",
  zypper: "zypper install",
  apk: "apk add",
};

const UNCONFINED = 'To run checks unconfined instead, set executor = "open" under [runs] in config.toml.';

export function installFix(platform: string, path: string): string {
  if (platform !== "linux") return `The sandbox needs Linux or macOS. ${UNCONFINED}`;
  return packageFix("bubblewrap", path);
}

export function packageFix(name: string, path: string): string {
  const [, installer] = Object.entries(INSTALLERS).find(([program]) => findProgram(program, path)) ?? [];
  return installer ? `Run \`sudo ${installer} ${name}\`.` : `Install the package ${name}.`;
}

const readKernelSetting = (name: string): string | undefined =>
  readText(`/proc/sys/${name.replaceAll(".", "/")}`)?.trim();

/** The fix for a bubblewrap that is installed and cannot make a sandbox. */
export function namespaceFix(program: string, kernelSetting = readKernelSetting): string {
  const persist = (setting: string): string =>
    `User namespaces are off. Run \`echo ${setting} | sudo tee /etc/sysctl.d/60-userns.conf && sudo sysctl --system\`.`;
  if (kernelSetting("user.max_user_namespaces") === "0") return persist("user.max_user_namespaces=15000");
  if (kernelSetting("kernel.unprivileged_userns_clone") === "0") return persist("kernel.unprivileged_userns_clone=1");
  if (kernelSetting("kernel.apparmor_restrict_unprivileged_userns") === "1") {
    const profile = `abi <abi/4.0>, profile slipway-bwrap ${program} flags=(unconfined) { userns, }`;
    const file = "/etc/apparmor.d/slipway-bwrap";
    return `AppArmor denies bubblewrap a user namespace, as it does from Ubuntu 24.04 on. Run \`echo '${profile}' | sudo tee ${file} && sudo apparmor_parser -r ${file}\`.`;
  }
  return `In a container, allow user namespaces and a fresh /proc: with Docker, \`--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined\`. ${UNCONFINED}`;
}
