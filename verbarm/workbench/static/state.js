// What the windows share: the set's overview and the language being worked on.
import { get, post } from "./api.js";
import { button, count, fill, h, modelTag, notify, panel } from "./dom.js";

export const state = { set: null, language: localStorage.getItem("language") ?? "" };

export function setLanguage(language) {
  localStorage.setItem("language", (state.language = language));
}

export async function refresh() {
  const set = (state.set = await get("/api/set"));
  if (!set.languages.includes(state.language)) state.language = set.languages[0] ?? "";
  fill(document.getElementById("set"), `${set.name} · ${count(set.scenarios, "clip")}`);
  const menu = fill(document.getElementById("language"), set.languages.map((value) => h("option", { value }, value)));
  Object.assign(menu, { value: state.language, hidden: !set.languages.length });
}

/** Draw the current window again. */
export const redraw = () => dispatchEvent(new Event("hashchange"));

/** What a window shows until an earlier step has been taken. */
export const firstGo = (reason, title) =>
  panel(null, h(".welcome", h("p", reason), h("a.button.primary", { href: `#${title.toLowerCase()}` }, `Go to ${title}`)));

/** Whose labels a lexicon has heard. */
export function provenance(lexicon) {
  const names = lexicon.speakers.map((name, place) => [place > 0 && ", ", h("bdi", name)]);
  const mixed = lexicon.sources.length > 1;
  return h("p.hint", `Learned from ${count(lexicon.examples, "label")} by `, names,
    lexicon.verdicts > 0 && `, and ${count(lexicon.verdicts, "verdict")} from the Obey window`, ". ",
    mixed ? h("span.tag", "people's and model labels mixed") : lexicon.sources[0] === "model" && modelTag());
}

export function linkButtons(speaker) {
  const path = `/speak/${speaker.key}`;
  const link = new URL(path, state.set.shared_at ?? location.href).href;
  const copy = async () => {
    if (!navigator.clipboard) return prompt("The speaker's link", link); // Only secure pages have a clipboard.
    await navigator.clipboard.writeText(link);
    notify("The link is copied.", true);
  };
  const renew = async () => {
    if (!confirm(`Stop ${speaker.name}'s link from working, and make a new one? Their answers are kept.`)) return;
    await post("/api/speakers/renew", { key: speaker.key });
    redraw();
  };
  return [h("a.button", { href: path, target: "_blank" }, "Open"), button("Copy link", copy), button("New link", renew)];
}

export const linkHint = () =>
  state.set.shared_at
    ? "A link lets its holder label under that name, and nothing else."
    : "Links work only on this computer. To reach others, start the workbench with --host 0.0.0.0.";
