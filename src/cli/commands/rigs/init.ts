import { shellWord } from "../../../host/values/text.ts";
import { type InitInput, init } from "../../../operations/rigs/init.ts";
import type { Run } from "../../command.ts";
import { describeRig, type Registered } from "./view.ts";

const whereItLands = ({ hosted, url, branch }: Registered): string =>
  hosted
    ? `Work lands on the hosted canonical, so nothing is pushed off this machine.\nYour clone has it as the remote slipway: \`git pull slipway ${shellWord(branch)}\` brings landed work in.`
    : `Work lands on ${url}: each landing is pushed to its branch ${branch}.`;

export const run: Run<InitInput> = async (cli) => {
  let from = "";
  const data = await init(cli, cli.options, { onProgress: ({ policyFrom }) => (from = ` (${policyFrom})`) });
  const { policy } = data;
  const aboutPolicy = policy
    ? `A starter policy${from} is committed in the workspace ${policy.item}:\n  ${policy.path}/slipway.toml`
    : `${data.branch} already has a slipway.toml.`;
  return {
    data,
    text: [describeRig(data), whereItLands(data), aboutPolicy].join("\n\n"),
    hint: policy
      ? `Read it, try it with \`slipway check ${policy.item}\`, then run \`slipway land ${policy.item}\`.`
      : 'Start work with `cd "$(slipway start <item>)"`.',
  };
};
