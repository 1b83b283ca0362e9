import type { createLogUpdate } from "log-update";
import type { Terminal } from "./terminal.ts";

/** Lines on stderr that each `draw` replaces. The library loads only now, so a short wait does not pay for it. */
export function redrawer(terminal: Terminal): { draw(text: string): void; clear(): void } {
  let update: ReturnType<typeof createLogUpdate> | undefined;
  let shown: string | undefined;
  void import("log-update").then(({ createLogUpdate }) => {
    update = createLogUpdate(terminal.streams.stderr(), { showCursor: true });
    if (shown !== undefined) update(shown);
  });
  return {
    draw(text) {
      shown = terminal.render(text);
      update?.(shown);
    },
    clear() {
      shown = undefined;
      update?.clear();
    },
  };
}
