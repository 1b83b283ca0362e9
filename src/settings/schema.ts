import * as z from "zod/mini";
import { parseSize } from "../host/values/size.ts";
import { agent, changes, model } from "./changes.ts";
import { hook } from "./hooks.ts";
import { profiles } from "./profiles.ts";
import { temporal } from "./temporal.ts";
import { FETCH_TOKEN, USUAL_TOKEN_VARIABLES } from "./token-variables.ts";
import {
  duration,
  grantedPath,
  listOf,
  oneOf,
  optionalTable,
  parseToml,
  table,
  text,
  variableName,
  webAddress,
  wholeNumber,
} from "./typed-file.ts";

const size = z.pipe(
  z.transform(parseSize),
  z.number('must be a size with a unit, in quotes, such as "500 MB" or "10 GB"'),
);

const processes = z.optional(wholeNumber(16, 1_000_000));

const forgeUrl = webAddress("https://git.example.test");

const owner = z
  .string()
  .check(z.trim(), z.regex(/^\w[\w.-]*(\/\w[\w.-]*)*$/, 'must be an account or an organisation, such as "acme"'));

const forge = table({
  kind: oneOf(["gitea", "forgejo", "gitlab", "github"]),
  url: forgeUrl,
  token_env: z.optional(variableName),
  label: z.optional(text),
  landing: z._default(oneOf(["push", "merge"]), "push"),
  poll: z.prefault(duration.check(z.gte(100, 'must be at least "100ms"')), "15s"),
  check_timeout: z.prefault(duration.check(z.gte(1000, 'must be at least "1s"')), "3h"),
});

const schema = table({
  runs: optionalTable({
    max: z._default(wholeNumber(1, 1024), 2),
    executor: z._default(oneOf(["sandbox", "container", "temporal", "open"]), "sandbox"),
  }),
  sandbox: optionalTable({
    read: z._default(listOf(grantedPath), []),
    env: z._default(listOf(variableName), []),
    overlay: z._default(z.boolean(), true),
    runtime: z._default(z.boolean(), false),
    host_loopback: z._default(z.boolean(), false),
    processes,
  }),
  container: optionalTable({
    engine: z._default(oneOf(["podman", "docker"]), "podman"),
    memory: z.optional(size.check(z.gte(16e6, 'must be at least "16 MB"'), z.lte(1e15, 'must be at most "1000 TB"'))),
    processes,
  }),
  caches: optionalTable({
    max_size: z.prefault(size, "10 GB"),
  }),
  workspaces: optionalTable({
    idle: z.prefault(duration, "10m"),
    spares: z._default(wholeNumber(0, 64), 2),
  }),
  apps: optionalTable({
    idle: z.prefault(duration, "5m"),
    stall: z.prefault(duration.check(z.gte(500, 'must be at least "500ms"')), "5s"),
  }),
  landing: optionalTable({ sign: z._default(z.boolean(), false) }),
  forge: z._default(z.array(forge), []),
  hook: z._default(z.array(hook), []),
  projects: optionalTable({ forge: z.optional(forgeUrl), owner: z.optional(owner) }).check(
    z.refine(
      ({ forge, owner }) => (forge === undefined) === (owner === undefined),
      "needs both `forge` and `owner`, or neither",
    ),
  ),
  temporal: z.optional(temporal),
  agent: z.optional(agent),
  model: z.optional(model),
  changes,
  profiles: z._default(profiles, {}),
}).check(
  z.refine(
    ({ runs, temporal }) => runs.executor !== "temporal" || temporal !== undefined,
    'has executor = "temporal", which needs `address` under [temporal]',
  ),
);

const withoutGrantedTokens = schema.check(
  z.superRefine(({ sandbox, agent, model, forge, temporal }, context) => {
    const tokens = [...USUAL_TOKEN_VARIABLES, ...forge.map(({ token_env }) => token_env)];
    const grants = [
      { key: "sandbox", names: sandbox.env, reader: "every candidate could read it" },
      { key: "agent", names: agent?.env ?? [], reader: "the agent could push past the gate" },
      { key: "model", names: model?.env ?? [], reader: "the model could push past the gate" },
    ];
    for (const { key, names, reader } of grants) {
      if (temporal?.api_key_env && names.includes(temporal.api_key_env)) {
        const message = `cannot grant ${temporal.api_key_env}: whoever holds Temporal's API key can answer for a worker`;
        context.addIssue({ code: "custom", path: [key, "env"], message, input: temporal.api_key_env });
      }
      if (names.includes(FETCH_TOKEN)) {
        const message = `cannot grant ${FETCH_TOKEN}: it reads every canonical that the runner's machine hosts`;
        context.addIssue({ code: "custom", path: [key, "env"], message, input: FETCH_TOKEN });
      }
      for (const name of names.filter((granted) => tokens.includes(granted))) {
        const message = `cannot grant ${name}: it holds a forge's token, and ${reader}`;
        context.addIssue({ code: "custom", path: [key, "env"], message, input: name });
      }
    }
  }),
);

export type Settings = z.output<typeof schema>;

export const parseSettings = (path: string, source: string): Settings =>
  parseToml(
    {
      name: path,
      code: "bad_settings",
      hint: "Correct that file; docs/settings.md lists its keys.",
      schema: withoutGrantedTokens,
    },
    source,
  );
