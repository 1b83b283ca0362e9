import { type ConnectInput, connect } from "../../../operations/rigs/connect.ts";
import { agentHostNamed } from "../../../rigs/agent-hosts/known.ts";
import type { Run } from "../../command.ts";

export const run: Run<Omit<ConnectInput, "host">> = async (cli) => {
  const { print } = cli.options;
  const data = await connect(cli, { ...cli.options, host: cli.args[0] ?? "" });
  const lines = data.files.map(({ path, changed, entry }) =>
    print ? `# ${path}\n${entry}` : `${changed ? "Wrote" : "Unchanged:"} ${path}`,
  );
  return { data, text: lines.join("\n"), hint: print ? undefined : agentHostNamed(data.host).next };
};
