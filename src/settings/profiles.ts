// One schema for JSON and TOML, so that neither format can drop a field.
import { isAbsolute } from "node:path";
import * as z from "zod/mini";
import { listOf, oneOf, pathText, table, text } from "./typed-file.ts";

const profile = table({
  role: z._default(oneOf(["reader", "author", "maintainer"]), "reader"),
  canonical_repository_root: z.optional(
    pathText.check(z.refine((path) => path.trim() === "" || isAbsolute(path), 'must be an absolute path, from "/"')),
  ),
  allowed_repositories: z._default(listOf(text), []),
});

export const profiles = z.record(z.string(), profile, "must be a table of profiles, by name");

export type Profiles = z.output<typeof profiles>;
