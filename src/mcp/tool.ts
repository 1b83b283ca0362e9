// The one way to make a tool. Its body gets a binding only from the guard.

import type { Tool as Listing } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Submitter } from "../gate/submissions/submitter.ts";
import { refusal, type SlipwayError } from "../host/errors.ts";
import { clip } from "../host/values/text.ts";
import { boundContext, type Context } from "../operations/context.ts";
import type { Binding } from "../rigs/binding.ts";
import type { Guard } from "../rigs/guard/guard.ts";
import { workspaceByItem } from "../store/repositories/workspaces.ts";
import { refuseOthers } from "../workspaces/owner.ts";

export interface Call {
  readonly guard: Guard;
  readonly agent: string;
  /** Aborts when the client cancels the call or goes away. */
  readonly signal: AbortSignal;
  /** When a wait must end, by `performance.now()`, for the answer to be in time. */
  readonly deadline: number;
}

/** It is also the context of the operations that the tool calls. */
export interface ToolContext extends Call, Context {}

type Arguments<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

type Definition<Shape extends z.ZodRawShape, Data> = {
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly input: Shape;
  readonly output: z.ZodType<Data>;
  /** It reads what outsiders wrote, or writes where they read. */
  readonly usesForge?: true;
} & (
  | { read(args: Arguments<Shape>, context: ToolContext): Promise<NoInfer<Data>> | NoInfer<Data> }
  | {
      readonly needs: "author" | "maintainer";
      readonly destructive: boolean;
      readonly idempotent: boolean;
      mutate(
        args: Arguments<Shape>,
        context: ToolContext & { submitter: Submitter },
      ): Promise<NoInfer<Data>> | NoInfer<Data>;
      /** Waits for what the mutation began, after the guard has recorded it. */
      follow?(data: NoInfer<Data>, args: Arguments<Shape>, context: ToolContext): Promise<NoInfer<Data>>;
    }
);

export interface Tool {
  readonly listing: Listing;
  call(args: Readonly<Record<string, unknown>>, call: Call): Promise<object>;
}

const CLAIM = z.object({
  org: z.string().optional().describe("Confirms the bound repository's owner. It cannot choose another."),
  repo: z.string().optional().describe("Confirms the bound repository's name. It cannot choose another."),
});

/** Part of every output schema, because some clients check an error's content against it too. */
const ERROR = z.object({ error: z.object({ code: z.string(), message: z.string(), hint: z.string() }) });

function jsonSchema(schema: z.ZodType): Listing["inputSchema"] {
  // Without `$schema`, a client that knows only an older draft reads it too.
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return { ...rest, type: "object" } as Listing["inputSchema"];
}

function badArguments(tool: string, known: readonly string[], { issues }: z.ZodError): SlipwayError {
  const takes = `${tool} takes: ${known.join(", ")}.`;
  const unknown = issues.flatMap((issue) => (issue.code === "unrecognized_keys" ? issue.keys : []));
  if (unknown.length > 0) {
    const message = `${tool} has no argument ${clip(unknown.map((key) => `"${key}"`).join(", "), 300)}.`;
    return refusal("unknown_argument", message, `${takes} No argument chooses the repository.`);
  }
  const problems = issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
  return refusal("bad_argument", `${problems.join("; ")}.`, takes);
}

/** Here, so that no tool which changes an item can forget it. */
function checkItemIsOwn({ host, rig }: Binding, item: unknown, agent: string): void {
  const workspace = typeof item === "string" ? workspaceByItem(host, rig.id, item) : undefined;
  if (workspace) refuseOthers(workspace, agent);
}

export function defineTool<Shape extends z.ZodRawShape, Data extends object>(
  definition: Definition<Shape, Data>,
): Tool {
  const { name: tool, title, description, input, output } = definition;
  const accepted = z.strictObject({ ...input, ...CLAIM.shape });
  const effect =
    "read" in definition
      ? { readOnlyHint: true }
      : { readOnlyHint: false, destructiveHint: definition.destructive, idempotentHint: definition.idempotent };
  return {
    listing: {
      name: tool,
      title,
      description,
      inputSchema: jsonSchema(accepted),
      outputSchema: jsonSchema(z.union([output, ERROR])),
      annotations: { title, ...effect, openWorldHint: definition.usesForge ?? false },
    },
    async call(given, call) {
      const { guard, agent } = call;
      const { error } = accepted.safeParse(given);
      if (error) {
        const refused = badArguments(tool, Object.keys(accepted.shape), error);
        guard.refused({ tool, agent }, refused);
        throw refused;
      }
      const [args, claim] = [z.object(input).parse(given), CLAIM.parse(given)];
      if ("read" in definition)
        return guard.read({ tool, claim, agent }, async (binding) =>
          definition.read(args, { ...call, ...boundContext(binding) }),
        );
      let bound!: Binding;
      const data = await guard.mutate(
        { tool, claim, agent, needs: definition.needs, details: args },
        async (binding, require) => {
          if (call.signal.aborted)
            throw refusal("cancelled", `${tool} was cancelled before it began.`, "Call it again.");
          bound = binding;
          const requireMaintainer = (what: string): void => require("maintainer", what);
          const submitter = {
            profile: guard.profile,
            agent,
            isMaintainer: guard.role === "maintainer",
            requireMaintainer,
          };
          if (!submitter.isMaintainer) checkItemIsOwn(binding, given.item, agent);
          return definition.mutate(args, { ...call, ...boundContext(binding), submitter });
        },
      );
      return definition.follow ? definition.follow(data, args, { ...call, ...boundContext(bound) }) : data;
    },
  };
}
