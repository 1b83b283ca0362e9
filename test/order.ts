import { BaseSequencer, type TestSpecification } from "vitest/node";

/** On a fresh clone vitest knows no times and goes by size, which would leave some of these to run alone at the end. */
const SLOW = [
  "test/model/model.test.ts",
  "test/install.test.ts",
  "test/limits.test.ts",
  "test/soak.test.ts",
  "test/kills.test.ts",
  "src/checks/remote/worker.test.ts",
  "src/projects/checks/plan.test.ts",
  "src/cli/demo/tour/tour.test.ts",
  "src/checks/policy/starters/pip-starter.test.ts",
];

export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = ({ moduleId }: TestSpecification) => SLOW.some((path) => moduleId.endsWith(`/${path}`));
    return (await super.sort(files)).sort((a, b) => Number(isSlow(b)) - Number(isSlow(a)));
  }
}
