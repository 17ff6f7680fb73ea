// A speaker's own page: the labeller and nothing else.
import { labeller } from "./labeller.js";

document.querySelector("main").replaceChildren(await labeller(location.pathname));
document.querySelector("[data-focus]")?.focus();
