import type { SCRIPTED_AGENT } from "../../cli/demo/tour/install.ts";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";

export const SCRIPTED: typeof SCRIPTED_AGENT = "scripted-tour-agent";

/** Says what stands between a goal and a real agent, if anything does. */
export function AgentNotice({ agent }: { agent: string | null }) {
  if (agent === SCRIPTED)
    return (
      <Notice tone="warn">
        <p>
          <strong>The agent and the model are scripted.</strong> Any goal gives the same guest book, and any feedback
          the same edit. The checks are real.
        </p>
      </Notice>
    );
  if (agent !== null) return null;
  return (
    <Notice tone="idle" title="No agent is set">
      <Prose text="Slipway drives an agent that you already use. Name it in `config.toml`, which `slipway doctor` locates, and reload this page:" />
      <pre>{'[agent]\npreset = "claude"  # or "codex", "gemini", "opencode"'}</pre>
      <Prose text="To see a change first, with no agent and no account, run `slipway demo --tour`." />
    </Notice>
  );
}
