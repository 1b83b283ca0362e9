import type { Run } from "../../command.ts";
import { onSampleMachine } from "../../demo/sample-machine.ts";
import { tellStory } from "../../demo/story.ts";
import { leadTour } from "../../demo/tour/tour.ts";

const GONE = "The temporary folder is gone.";
const OFFER =
  "Next, the tour: a goal becomes a plan, parallel agents and a live app. Its agent is scripted, so it needs no account.\nRun `slipway demo --tour`, or `npm start -- --tour` in Slipway's clone.";

export const run: Run<{ tour?: boolean }> = async ({ host, terminal, options }) => {
  const print = options.json ? terminal.note : terminal.answer;
  if (options.tour) {
    const stdin = terminal.streams.stdin();
    // Read all along, so that a key pressed early is dropped, not taken for the answer to a later question.
    const keyboard = stdin.isTTY && !options.json ? stdin.resume().unref() : undefined;
    const data = await onSampleMachine(host, terminal, print, (machine) => leadTour(machine, host, keyboard));
    return { data, hint: `${GONE} To do this with your own agent, run \`slipway new "<goal>"\`.` };
  }
  const data = await onSampleMachine(host, terminal, print, tellStory);
  return { data, hint: `${GONE} To begin on your own repository, run \`slipway init\` in it.\n${OFFER}` };
};
