import type { Command } from "../../command.ts";

const PROJECT_ARGUMENT = { "[project]": "its slug or id (default: that of `--rig`, or of the current directory)" };
const NO_WAIT = { "--no-wait": "return once the release is queued" };

export const PROJECT_COMMANDS: readonly Command[] = [
  {
    name: "project create",
    summary: "Create a project: an empty repository that is also an app",
    description: "It gets a canonical with one commit, generation 0, and a rig that is named after the slug.",
    arguments: { "<name>": "1 to 120 characters" },
    options: {
      "--slug <slug>":
        "2 to 63 lower-case letters, digits and dashes, for the rig and the app's host (default: from the name)",
    },
    examples: ['slipway project create "Guest book" --slug guest-book'],
    load: () => import("./create.ts"),
  },
  {
    name: "project list",
    summary: "List the projects",
    examples: ["slipway project list"],
    load: () => import("./list.ts"),
  },
  {
    name: "project conventions",
    summary: "Print the app conventions, for a person or a model",
    examples: ["slipway project conventions"],
    load: () => import("./conventions.ts"),
  },
  {
    name: "project provision",
    summary: "Complete a project's canonical, first commit and rig",
    description: "Safe to repeat: it never changes a project that has source.",
    arguments: PROJECT_ARGUMENT,
    examples: ["slipway project provision guest-book"],
    load: () => import("./provision.ts"),
  },
  {
    name: "project deploy",
    summary: "Release a project's current generation, and wait for it",
    description:
      "Every landing is released by itself. This provisions first, and releases again if the last try failed or its bundle is gone. Exits 1 when the release fails.",
    arguments: PROJECT_ARGUMENT,
    options: NO_WAIT,
    examples: ["slipway project deploy guest-book"],
    load: () => import("./deploy.ts"),
  },
  {
    name: "project rollback",
    summary: "Land an earlier generation's tree as a new generation, and wait for its release",
    description: "No check runs, and neither history nor the app's data is changed. Exits 1 when the release fails.",
    arguments: PROJECT_ARGUMENT,
    options: {
      "--to <generation>": "the generation whose tree to land (required)",
      "--expect <generation>": "refuse unless this is still the current generation",
      ...NO_WAIT,
    },
    examples: ["slipway project rollback guest-book --to 3 --expect 4"],
    load: () => import("./rollback.ts"),
  },
  {
    name: "project archive",
    summary: "Stop a project's app, and delete the project after 7 days",
    description: "Refused while it has unlanded work. The clean-up deletes its repository, rig, bundles and data.",
    arguments: PROJECT_ARGUMENT,
    options: { "--force": "archive it with unlanded work, and withdraw its open submissions" },
    examples: ["slipway project archive guest-book"],
    load: () => import("./archive.ts"),
  },
  {
    name: "project restore",
    summary: "Bring back a project that was archived in the last 7 days",
    arguments: PROJECT_ARGUMENT,
    examples: ["slipway project restore guest-book"],
    load: () => import("./restore.ts"),
  },
];
