// The row of buttons across the top, and the window that each shows (Bailey 1997, Appendix A.2).
import { h, latest, notify, panel } from "./dom.js";
import { firstGo, refresh, setLanguage, state } from "./state.js";
import { compare } from "./views/compare.js";
import { data } from "./views/data.js";
import { generate } from "./views/generate.js";
import { inspect } from "./views/inspect.js";
import { label } from "./views/label.js";
import { obey } from "./views/obey.js";
import { recognize } from "./views/recognize.js";
import { studies } from "./views/studies.js";
import { train } from "./views/train.js";

const WINDOWS = new Map(Object.entries({ generate, label, train, inspect, recognize, obey, studies, data, compare }));
const NEED_LEXICON = [inspect, recognize, obey];

const draw = latest(document.querySelector("main"), async (view) => {
  try {
    await refresh();
    if (view !== generate && !state.set.scenarios) return firstGo("There are no clips yet.", "Generate");
    if (NEED_LEXICON.includes(view) && !state.set.trained.includes(state.language)) {
      return firstGo("The arm has not learned this language yet.", "Train");
    }
    return await view();
  } catch (error) {
    return panel(null, h(".welcome", h("p", error.message)));
  }
});

async function show() {
  const name = WINDOWS.has(location.hash.slice(1)) ? location.hash.slice(1) : "generate";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  document.querySelector("dialog")?.close();
  notify();
  await draw(WINDOWS.get(name));
  document.querySelector("[data-focus]")?.focus({ preventScroll: true });
}

document.getElementById("language").onchange = (event) => {
  setLanguage(event.target.value);
  show();
};
document.querySelector("nav").addEventListener("click", (event) => event.target.hash === location.hash && show());
addEventListener("hashchange", show);
show();
