import { expect, test } from "vitest";
import { withRequest } from "../../../test/gitlab/with-request.ts";

async function setUp() {
  const gitlab = await withRequest();
  const { forge, project, request } = gitlab;
  function passing(ref, fields?) {
    const pipeline = project.addPipeline({ sha: request.head, ref, ...fields });
    project.addJob(pipeline, { name: "unit", status: "success" });
    return pipeline;
  }
  /** Sets the status, and gives each pipeline's result, oldest first. */
  async function after(state) {
    await forge.setStatus(request.head, { state, description: `It is ${state}` });
    return project.pipelines.map(project.pipelineStatus).reverse();
  }
  return { ...gitlab, passing, after };
}

test("only a failure changes the result of the team's pipeline, and the target's is left alone", async () => {
  const { project, passing, after } = await setUp();
  passing("cart");
  passing("main");
  for (const state of ["pending", "withdrawn", "failure", "pending", "error", "success"]) {
    expect(await after(state)).toEqual([state === "failure" ? "failed" : "success", "success"]);
    expect(project.statuses.at(-1)).toMatchObject({ ref: "cart", description: `It is ${state}` });
  }
});

test("a status in a pipeline that a newer one has replaced does not stay pending", async () => {
  const { passing, after, push } = await setUp();
  expect(await after("withdrawn")).toEqual([]);
  expect(await after("pending")).toEqual(["running"]);
  passing("refs/merge-requests/1/head", { source: "merge_request_event" });
  passing("cart");
  expect(await after("failure")).toEqual(["failed", "failed", "success"]);
  expect(await after("pending")).toEqual(["running", "success", "success"]);
  push({ "more.txt": "x" }, "cart");
  expect(await after("withdrawn")).toEqual(["skipped", "success", "success"]);
});

test("no status makes a broken pipeline pass, and a withdrawal does not allow a merge", async () => {
  const { project, request, after } = await setUp();
  const broken = project.addPipeline({ sha: request.head, ref: "cart", status: "failed" });
  for (const state of ["pending", "success"]) expect(await after(state)).toEqual(["failed"]);
  broken.ref = "elsewhere";
  project.settings.allow_merge_on_skipped_pipeline = true;
  await after("success");
  expect(await after("withdrawn")).toEqual(["failed", "canceled"]);
});
