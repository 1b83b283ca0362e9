import type { Move, Submission } from "../../store/queue/submissions.ts";
import { parentsNow } from "../../workspaces/own-work/stack.ts";
import { workOf } from "../../workspaces/own-work/work.ts";
import { type Candidate, formCandidate, type Obstacle } from "../candidates/candidate.ts";
import type { Target } from "../candidates/target.ts";
import { replacement } from "../submissions/enqueue.ts";
import type { QueueState } from "./schedule.ts";

export interface Line {
  readonly shape: QueueState["shape"];
  readonly candidates: readonly Candidate[];
  /** Submissions that give no candidate even on the target's tip alone. */
  readonly obstacles: ReadonlyMap<number, Move>;
}

export interface LineRequest {
  readonly shape: QueueState["shape"];
  readonly submissions: readonly Submission[];
  /** Submissions that must be pushed on their own. */
  readonly solo: ReadonlySet<number>;
  /** The most submissions in one candidate. */
  readonly limit: number;
}

/** Forms the candidates of a queue on one tip, and remembers those that still stand. */
export class LineUp {
  #formed = new Map<string, Candidate | Obstacle>();

  constructor(readonly target: Target) {}

  async form({ shape, submissions, solo, limit }: LineRequest): Promise<Line> {
    const formed = new Map<string, Candidate | Obstacle>();
    const form = async (parent: Candidate | undefined, submission: Submission): Promise<Candidate | Obstacle> => {
      const work = workOf(submission);
      if (work.lineage.replacedBy) return { kind: "obstacle", move: replacement(work.lineage.replacedBy) };
      const key = `${parent?.commit} ${submission.id} ${parentsNow(this.target.binding.host, work)}`;
      const result = this.#formed.get(key) ?? (await formCandidate(this.target, parent, submission));
      formed.set(key, result);
      return result;
    };
    const candidates: Candidate[] = [];
    const obstacles = new Map<number, Move>();
    for (const submission of submissions) {
      const parent = shape === "prefixes" ? candidates.at(-1) : undefined;
      // An adopted policy must not judge anyone else's work.
      if (parent && (submission.adoptPolicy || solo.has(submission.id))) break;
      const result = await form(parent, submission);
      if (result.kind === "obstacle") {
        // One that is only in the way of work ahead of it waits to see whether that lands.
        const alone = parent ? await form(undefined, submission) : result;
        if (alone.kind === "obstacle") obstacles.set(submission.id, alone.move);
        continue;
      }
      if (parent && !result.oldPolicy) break;
      candidates.push(result);
      const endsBatch = result.newPolicy || solo.has(submission.id) || candidates.length === limit;
      if (shape === "prefixes" && endsBatch) break;
    }
    this.#formed = formed;
    return { shape, candidates, obstacles };
  }
}
