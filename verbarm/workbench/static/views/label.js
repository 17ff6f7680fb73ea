// Label: who speaks, in which slots, and how far they agree. While one of them labels, none of that shows.
import { get, post } from "../api.js";
import { card } from "../clips.js";
import { button, check, count, field, figure, fill, form, h, hint, panel, percent, select, submit, table, text, word } from "../dom.js";
import { labeller } from "../labeller.js";
import { shaded } from "../matrix.js";
import { linkButtons, linkHint, redraw, refresh, setLanguage, state } from "../state.js";

const STRATEGIES = { uncertainty: "what the learner is least sure of", random: "at random" };

export async function label() {
  const { set, language } = state;
  const root = h(".stack");
  const [details, agreed] = await Promise.all([get("/api/language", { language }), get("/api/agreement", { language })]);

  async function sit(speaker) {
    setLanguage(speaker.language);
    await refresh();
    fill(root, await labeller(`/speak/${speaker.key}`), h(".centre", button("Finish for now", redraw, ".quiet")));
    root.querySelector("[data-focus]")?.focus();
  }

  async function enrol({ language, name, strategy, slots, joined }) {
    const names = slots.split(",").map((each) => each.trim()).filter(Boolean);
    if (changed) await post("/api/slots", { language, slots: names.length ? names : ["verb"], separator: joined ? "" : " " });
    return post("/api/speakers", { language, name, strategy });
  }

  let changed = false;
  const slots = text("slots", { value: details.slots.names.join(", "), oninput: () => (changed = true) });
  const joined = check("Write the slots as one word", { name: "joined", checked: !details.slots.separator, oninput: () => (changed = true) });
  const showSlots = async (event) => {
    if (changed) return;
    const other = (await get("/api/language", { language: event.target.value.trim().toLowerCase() })).slots;
    if (changed) return;
    slots.value = other.names.join(", ");
    joined.control.checked = !other.separator;
  };
  const invite = async () => {
    if (!setup.reportValidity()) return;
    setLanguage((await enrol(Object.fromEntries(new FormData(setup)))).language);
    redraw();
  };
  const setup = form(
    ".stack",
    async (values) => sit(await enrol(values)),
    h(".fields.wide",
      field("Language", text("language", { value: language, required: true, placeholder: "any name", onchange: showSlots })),
      field("Speaker", text("name", { required: true, placeholder: "a name or a code" })),
      field("Choose clips", select("strategy", set.strategies.map((each) => [each, STRATEGIES[each]])))),
    h("details", { open: details.slots.names.length > 1 },
      h("summary", "Several slots"),
      h(".stack",
        field("Slots, in the order spoken", slots),
        joined,
        hint("Each slot gets a box, as in “verb, direction, manner” or “prefix, root, suffix”. One is called verb or root."))),
    h(".row", submit("Start labelling"), button("Make a link instead", invite)),
  );
  const labels = (name) => set.voices.find((each) => each.language === language && each.name === name)?.labels ?? 0;
  const rows = details.speakers.map((each) => [
    h("bdi", each.name),
    labels(each.name),
    h(".row.small", button("Continue", () => sit(each)), linkButtons(each)),
  ]);
  return fill(
    root,
    panel("Who is speaking?", setup),
    rows.length > 0 && panel("Speakers", table(["Speaker", "Labels", ""], rows), hint(linkHint())),
    agreed.speakers.length > 1 && agreement(agreed),
  );
}

function agreement({ alpha, shared, speakers, pairs, disputed }) {
  if (!shared) return panel("Agreement", hint("No two speakers have labelled the same clip yet."));
  const cell = (first, second) => {
    const pair = first !== second && pairs.find((each) => each.speakers.includes(first) && each.speakers.includes(second));
    return pair ? shaded(pair.same, "", h("span", { title: `of ${count(pair.clips, "clip")}` }, percent(pair.same))) : h("td");
  };
  const caption = (clip) =>
    clip.responses
      .filter((each) => each.language === state.language && each.source === "person" && each.label)
      .map((each) => h("div", word(each.label), " ", h("small", h("bdi", each.speaker))));
  return panel(
    "Agreement",
    h(".row.top",
      h(".figures", figure(alpha?.toFixed(2) ?? "–", "Krippendorff's alpha"), figure(shared, "clips with several speakers")),
      h(".scroll", h("table.pairs",
        h("tr", h("th", "same label"), speakers.map((name) => h("th", h("bdi", name)))),
        speakers.map((first) => h("tr", h("th", h("bdi", first)), speakers.map((second) => cell(first, second))))))),
    disputed.length > 0 && [h("h3", "Where they differ most"), h(".cards", disputed.map((clip) => card(clip, { caption })))],
  );
}
