import { isAbsolute } from "node:path";
import * as z from "zod/mini";
import { refusal } from "../../../host/errors.ts";
import { TYPED_FILE_LIMIT } from "../../../host/files/files.ts";
import { readUpTo } from "../../../host/files/read-up-to.ts";
import { text, validate } from "../../../settings/typed-file.ts";

const path = text.check(z.refine(isAbsolute, "must be an absolute path"));
const NOT_OBJECT = "must be a JSON object";

export const CREATE_INPUT = {
  schema: z.object({ name: text, cwd: path }, NOT_OBJECT),
  example: '{"name": "fix-login", "cwd": "/path/to/clone"}',
};
export const REMOVE_INPUT = {
  schema: z.object({ worktree_path: path }, NOT_OBJECT),
  example: '{"worktree_path": "/path/to/workspace"}',
};

export async function readHookInput<T>(
  stdin: NodeJS.ReadStream,
  { schema, example }: { schema: z.ZodMiniType<T>; example: string },
): Promise<T> {
  const file = {
    name: "The hook's input",
    code: "bad_hook_input" as const,
    hint: `Send JSON on stdin: ${example}`,
    schema,
  };
  const refuse = (cause: string): Error => refusal(file.code, `${file.name} ${cause}.`, file.hint);
  if (stdin.isTTY) throw refuse("is missing");
  const bytes = await readUpTo(stdin, TYPED_FILE_LIMIT);
  if (!bytes) throw refuse("is larger than 1 MiB");
  try {
    return validate(file, JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    throw error instanceof SyntaxError ? refuse(`is not JSON: ${error.message}`) : error;
  }
}
