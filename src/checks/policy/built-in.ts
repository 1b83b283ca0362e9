// The policy that every project has. projects/checks/plan.ts says how each check is run on one candidate.

import { MINUTE } from "../../host/values/duration.ts";
import { requireSoundGraph } from "./needs.ts";
import { badPolicy } from "./refusals.ts";
import { type Check, POLICY_FILE, type Policy } from "./types.ts";

const FLAGS = "--include=dev --no-audit --no-fund";
const INSTALL = [
  "[ -f package.json ] || exit 0",
  `if [ -f package-lock.json ] || [ -f npm-shrinkwrap.json ]; then npm ci ${FLAGS}`,
  `else npm install --no-package-lock ${FLAGS}; fi`,
].join("; ");

const check = (name: string, run: string, readsBase = false): Check => ({
  name,
  run,
  readsBase,
  timeoutMs: 10 * MINUTE,
  excusesLoad: true,
  network: false,
  inputs: undefined,
  retries: 0,
  needs: [],
});

export const BUILD = check("build", "slipway app-check build");
export const TYPECHECK = check("typecheck", "npm run typecheck");
export const UNIT = check("unit", "npm test");
export const CONTRACT = check("contract", "npm run --silent contract", true);
export const BROWSER: Check = { ...check("browser", "slipway app-check browser", true), needs: [BUILD.name] };

export const BUILT_IN: Policy = {
  hasBuiltIns: true,
  toolchain: { run: INSTALL, timeoutMs: 30 * MINUTE, excusesLoad: true, network: true, skipOnCacheHit: true },
  checks: [BUILD, TYPECHECK, UNIT, CONTRACT, BROWSER],
  caches: [
    {
      key: ["**/package.json", "package-lock.json", "npm-shrinkwrap.json", ".npmrc", "**/*.tgz"],
      paths: ["node_modules"],
      workspaces: true,
    },
  ],
  style: "merge",
};

export const isBuiltIn = ({ name }: Check): boolean => BUILT_IN.checks.some((each) => each.name === name.toLowerCase());

/** A project's own checks come last, so they cannot change what a built-in one finds. */
export function extend(own: Policy | undefined): Policy {
  if (!own) return BUILT_IN;
  if (own.toolchain) {
    throw badPolicy(`A project's install is built in, so its ${POLICY_FILE} cannot have a [toolchain]. Take it out.`);
  }
  if (own.image) {
    throw badPolicy(`A project's checks run in the sandbox, so its ${POLICY_FILE} cannot have an image. Take it out.`);
  }
  const taken = own.checks.find(isBuiltIn);
  if (taken) throw badPolicy(`"${taken.name}" is a built-in check of every project. Give yours another name.`);
  const [checks, caches] = [
    [...BUILT_IN.checks, ...own.checks],
    [...BUILT_IN.caches, ...own.caches],
  ];
  requireSoundGraph(checks);
  const { regenerate, style, approval, auditMs } = own;
  return { ...BUILT_IN, checks, caches, regenerate, style, approval, auditMs };
}
