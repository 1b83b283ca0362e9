import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Change } from "../../http/shapes.ts";
import { count } from "../format.ts";
import { Badge, toneOf } from "../parts/badge.tsx";
import { layOut } from "./layout.ts";
import { standingOf } from "./state.ts";

/** The key of the last node, the landing of the whole change. No task has it. */
export const WHOLE = "";

function nodesOf(change: Change) {
  const { tasks, target, state, submission, request, generation, endedAt } = change;
  const steps = tasks.map(({ key, title, kind, state, dependsOn, submissions }) => {
    const turnedBack = submissions.filter((one) => one.state === "failed" || one.state === "conflict").length;
    const note = state === "landed" && turnedBack > 0 ? `after ${count(turnedBack, "repair")}` : "";
    return { key, title, state, dependsOn, note, label: `${key} · ${kind}` };
  });
  const whole = {
    key: WHOLE,
    title: `Land on ${target}`,
    state:
      submission || request || state === "landing" || state === "landed"
        ? standingOf(change)
        : endedAt
          ? "not reached"
          : "waiting",
    dependsOn: tasks.map(({ key }) => key),
    note: generation === null ? "" : `generation ${generation}`,
    label: "The whole change",
  };
  return [...steps, whole];
}

function curve(from: HTMLElement, to: HTMLElement, downwards: boolean): string {
  const point = (node: HTMLElement, side: 0 | 1): [number, number] => [
    node.offsetLeft + node.offsetWidth * (downwards ? 0.5 : side),
    node.offsetTop + node.offsetHeight * (downwards ? side : 0.5),
  ];
  const [[x1, y1], [x2, y2]] = [point(from, 1), point(to, 0)];
  const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
  const onwards = to.matches(".lane") ? `L${point(to, 1)}` : "";
  return `M${x1} ${y1}C${downwards ? `${x1} ${y} ${x2} ${y}` : `${x} ${y1} ${x} ${y2}`} ${x2} ${y2}${onwards}`;
}

interface Props {
  readonly change: Change;
  readonly chosen: string;
  readonly onChoose: (key: string) => void;
}

/** The style sheet places the nodes, across or downwards. The edges are drawn to where they ended up. */
export function PlanGraph({ change, chosen, onChoose }: Props) {
  const stages = layOut(nodesOf(change));
  const slots = stages.flat();
  const edges = slots.flatMap(({ key, dependsOn }) => dependsOn.map((from) => ({ from, to: key })));
  const graph = useRef<HTMLDivElement>(null);
  const [curves, setCurves] = useState<readonly string[]>([]);
  useLayoutEffect(() => {
    const box = graph.current;
    if (!box) return;
    const items = new Map([...box.querySelectorAll("li")].map((item) => [item.dataset.slot, item]));
    const observer = new ResizeObserver(() => {
      const downwards = getComputedStyle(box).flexDirection === "column";
      const ends = edges.map(({ from, to }) => [items.get(from), items.get(to)]);
      setCurves(ends.map(([from, to]) => (from && to ? curve(from, to, downwards) : "")));
    });
    for (const element of [box, ...items.values()]) observer.observe(element);
    return () => observer.disconnect();
  }, [JSON.stringify(edges)]);
  // Sideways only: the page itself must not move under a reader.
  useLayoutEffect(() => {
    const view = graph.current?.parentElement;
    const node = view?.querySelector<HTMLElement>("[aria-pressed=true]");
    if (view && node && !view.contains(document.activeElement))
      view.scrollLeft = node.offsetLeft + (node.offsetWidth - view.clientWidth) / 2;
  }, [chosen]);
  const hasLanded = (key: string) => slots.some((slot) => slot.key === key && slot.source.state === "landed");
  return (
    <div class="graph-view">
      <div class="graph" ref={graph}>
        <svg aria-hidden="true">
          {edges.map(({ from, to }, index) => (
            <path key={`${from} ${to}`} class={hasLanded(from) ? "good" : "idle"} d={curves[index]} />
          ))}
        </svg>
        {stages.map((stage, index) => (
          <ul key={index} class="stage" aria-label={`Stage ${index + 1}`}>
            {stage.map(({ key, isLane, source: { label, title, state, note, dependsOn } }) =>
              isLane ? (
                <li key={key} data-slot={key} class="lane" aria-hidden="true" />
              ) : (
                <li key={key} data-slot={key}>
                  <button
                    type="button"
                    class={`node ${toneOf(state)}`}
                    aria-pressed={key === chosen}
                    onClick={() => onChoose(key)}
                  >
                    <span class="quiet">{label}</span>
                    <strong>{title}</strong>
                    <span class="row">
                      <Badge state={state} />
                      {note && <span class="quiet">{note}</span>}
                    </span>
                    {dependsOn.length > 0 && <span class="unseen">Needs {dependsOn.join(", ")}</span>}
                  </button>
                </li>
              ),
            )}
          </ul>
        ))}
      </div>
    </div>
  );
}
