import type { Command } from "../../command.ts";

const WORDING_OPTIONS = {
  "--title <text>": "the request's title",
  "--body <text>": "its description; one that was edited on the forge stays",
  "--draft": "mark it as a draft",
  "--ready": "mark a draft as ready",
};

export const FORGE_COMMANDS: readonly Command[] = [
  {
    name: "propose",
    summary: "Push a workspace's branch, and open or update its request",
    description: "Prints the request's address. Never overwrites someone else's commits. Safe to repeat.",
    arguments: { "[item]": "default: the workspace of the current directory" },
    options: WORDING_OPTIONS,
    examples: ["slipway propose", 'slipway propose fix-login --draft --title "Fix the login"'],
    load: () => import("./propose.ts"),
  },
  {
    name: "publish",
    summary: "Offer what has landed on a hosted canonical to your clone's forge",
    description: "Opens one request, and updates it on later calls. Prints its address.",
    options: { "--remote <name>": "the client's remote, when it has several on a forge", ...WORDING_OPTIONS },
    examples: ["slipway publish", "slipway publish --remote upstream"],
    load: () => import("./publish.ts"),
  },
];
