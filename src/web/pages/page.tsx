import type { Overview as Everything, Project } from "../../http/shapes.ts";
import { Heading } from "../parts/heading.tsx";
import { ChangePage } from "./change.tsx";
import { Overview } from "./overview.tsx";
import { ProjectPage } from "./project.tsx";
import { RigPage, TABS } from "./rig.tsx";
import { SubmissionPage } from "./submission.tsx";

interface Props {
  readonly parts: readonly string[];
  readonly overview: Everything;
  readonly projects: readonly Project[];
}

export function Page({ parts, overview, projects }: Props) {
  const [kind, name, id = "", change] = parts;
  const key = JSON.stringify(parts);
  if (!kind) return <Overview {...overview} projects={projects} />;
  const project = projects.find(({ slug, rig }) => (kind === "projects" ? slug : rig) === name);
  const rig = kind === "rigs" ? name : kind === "projects" && project?.rig;
  if (rig && id === "changes" && change) return <ChangePage key={key} rig={rig} project={project} id={change} />;
  if (kind === "rigs" && name)
    return TABS.has(id) ? (
      <RigPage key={name} name={name} project={project} tab={id} />
    ) : (
      <SubmissionPage key={key} rig={name} project={project} id={id} />
    );
  if (kind === "projects" && name) return <ProjectPage key={key} slug={name} />;
  return <Heading title="Nothing is here" about={<a href="#/">See every rig and project</a>} />;
}
