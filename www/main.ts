import "askance/form";
import { h, render } from "preact";
import { App } from "./ui/app.js";

render(h(App, {}), document.body);
