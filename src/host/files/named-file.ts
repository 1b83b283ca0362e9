import type { ErrorCode } from "../error-codes.ts";
import { explain, refusal } from "../errors.ts";
import { readTypedText } from "./files.ts";

/** The text of a file that the user named. A folder or a closed file is bad input, not a fault of the host. */
export function readNamedFile(file: string, code: ErrorCode, hint: string): string | undefined {
  try {
    return readTypedText(file);
  } catch (error) {
    throw refusal(code, `${file} cannot be read: ${explain(error).message}`, hint);
  }
}
