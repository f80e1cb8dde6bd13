import { render } from "preact";
import { Session } from "./session";
import { App } from "./ui/app";
import { restoreTheme } from "./ui/theme";
import "./styles/index.css";

restoreTheme();
const session = new Session();
render(<App session={session} />, document.getElementById("app") as HTMLElement);

addEventListener("hashchange", () => session.openLink());
void session.openLink();
void session.start();
