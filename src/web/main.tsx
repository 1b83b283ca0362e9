import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/timeline.css";
import "./styles/board.css";
import "./styles/charts.css";
import "./styles/evidence.css";
import "./styles/goal.css";
import "./styles/plan.css";
import "./styles/review.css";
import "./styles/diff.css";
import { render } from "preact";
import { signInFromAddress } from "./live/sign-in.ts";
import { useSignIn } from "./live/token.ts";
import { SignIn } from "./pages/sign-in.tsx";
import { readRoute } from "./route.ts";
import { Shell } from "./shell.tsx";
import { applyTheme } from "./theme.tsx";

function Dashboard() {
  const { token, lost } = useSignIn();
  return token ? <Shell key={token} /> : <SignIn lost={lost} />;
}

async function followAddress(): Promise<void> {
  const signingIn = signInFromAddress();
  readRoute();
  await signingIn;
}

addEventListener("hashchange", followAddress);
applyTheme();
await followAddress();
render(<Dashboard />, document.body.appendChild(document.createElement("div")));
