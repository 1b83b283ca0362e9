import { useState } from "preact/hooks";
import { slugFrom } from "../../host/values/project-slug.ts";
import type { Project } from "../../http/shapes.ts";
import { type ApiError, call } from "../live/api.ts";
import { useAction } from "../live/use-action.ts";
import { Dialog } from "../parts/dialog.tsx";
import { Field } from "../parts/field.tsx";
import { ErrorNotice } from "../parts/notice.tsx";
import { link } from "../route.ts";

/** The rules are the server's. Its refusal names the field, and only a slug's quotes what was typed. */
function fieldOf({ code, message }: ApiError): "name" | "slug" | undefined {
  if (code === "slug_taken") return "slug";
  if (code === "bad_project") return /\bslug\b/.test(message) ? "slug" : "name";
  return undefined;
}

export function CreateDialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [typedSlug, setTypedSlug] = useState<string>();
  const { busy, error, run, clearError } = useAction();
  const slug = typedSlug ?? (name.trim() && slugFrom(name));
  const field = error && fieldOf(error);
  const errorOf = (wanted: string) => (field === wanted ? `${error?.message} ${error?.hint}` : undefined);
  const edit = (edited: typeof field, set: (text: string) => void) => (text: string) => {
    set(text);
    if (field === edited || !field || typedSlug === undefined) clearError();
  };
  async function create(): Promise<void> {
    // Without a slug the server makes the same one, and numbers it if it is taken.
    const body = { name, slug: typedSlug?.trim() || undefined };
    const project = await call<Project>("/projects", { method: "POST", body });
    location.hash = link("projects", project.slug);
  }
  return (
    <Dialog title="New project" confirm="Create project" busy={busy} onSubmit={() => run(create)} onClose={onClose}>
      <p class="quiet">It starts as an empty repository. Whatever lands on it goes live.</p>
      <Field
        label="Name"
        value={name}
        onInput={edit("name", setName)}
        help="Up to 120 characters."
        error={errorOf("name")}
      />
      <Field
        label="Slug"
        value={slug}
        onInput={edit("slug", setTypedSlug)}
        help={`Names the rig, and the app's address: ${slug || "<slug>"}.localhost`}
        error={errorOf("slug")}
      />
      {!field && <ErrorNotice error={error} />}
    </Dialog>
  );
}
