import type { Trial } from "../../http/shapes.ts";

/** The trials that can land nothing, and why the gate runs them. */
export const PURPOSES: Readonly<Record<Exclude<Trial["purpose"], "candidate">, { title: string; why: string }>> = {
  target: {
    title: "The target alone",
    why: "A check failed, so it is run without the submission, to see whether the target is to blame.",
  },
  clash: {
    title: "Looking for a clash",
    why: "The failed check is run on an earlier tip, to see whether other work that has landed breaks it.",
  },
  warm: { title: "Warming up", why: "The target is built, so that later runs find its caches." },
  audit: { title: "Audit of the target", why: "Every check is run with no cache and no earlier pass." },
};
