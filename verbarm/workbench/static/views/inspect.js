// Inspect: a word's senses, the clips that are typical of each, and the merges that made them.
import { get, url } from "../api.js";
import { card } from "../clips.js";
import { count, fill, h, hint, latest, meter, panel, percent, word } from "../dom.js";
import { provenance, state } from "../state.js";

const [FEW, RARE] = [4, 0.02]; // A feature with more values than the first hides those less probable than the second.

export async function inspect() {
  const { language } = state;
  const lexicon = await get("/api/lexicon", { language });
  const detail = h(".stack");
  const draw = latest(detail, async (query) => {
    const senses = await get("/api/senses", query);
    return [senses.map((each, place) => sense(query.word, each, place, senses.length)), merges(query)];
  });
  const open = (chip, query) => {
    for (const other of list.querySelectorAll("button")) other.ariaPressed = String(other === chip);
    return draw(query);
  };
  const chip = (slot, each) =>
    h("button.chip", { onclick: (event) => open(event.currentTarget, { language, slot: slot.name, word: each.word }) },
      word(each.word), h("small", each.examples));
  const commonest = (words) => [...words].sort((a, b) => b.examples - a.examples);
  const list = panel(null,
    lexicon.slots.map((slot) => slot.words.length > 0 && [h("h3", slot.name), h(".chips", commonest(slot.words).map((each) => chip(slot, each)))]),
    provenance(lexicon));
  await open(list.querySelector("button"), { language, slot: lexicon.slots[0].name, word: commonest(lexicon.slots[0].words)[0].word });
  return h(".sidebar", list, detail);
}

function sense(name, { examples, prototype, features, clips }, place, total) {
  const bars = ([feature, values]) =>
    h(".chart", h("h4", feature), values.map(([value, p]) =>
      h(prototype[feature] === value ? ".bar.peak" : ".bar", { title: `${feature} = ${value}: ${percent(p)}` }, h("span", value), meter(p))));
  const shown = Object.entries(features)
    .map(([feature, values]) => [feature, Object.entries(values).filter(([, p], _, all) => all.length <= FEW || p >= RARE)]);
  return panel(
    [word(name), h("small", `sense ${place + 1} of ${total} · ${count(examples, "example")}`)],
    h(".cards.three", clips.map((clip) => card(clip, { playing: true }))),
    h(".charts", shown.map(bars)),
    place === 0 && hint("Each bar is the probability of a value in this sense. The dark ones make up its prototype; the rarest values are left out."),
  );
}

function merges(query) {
  const log = h("pre");
  const ontoggle = async () => log.textContent || fill(log, (await get("/api/merges", query)).log);
  return panel(
    "Merge tree",
    hint("Each example begins as a sense of its own, at the bottom. Dashed merges made the lexicon less probable, and were undone."),
    h(".scroll", h("img.tree", { src: url("/api/tree.png", query), alt: `The merge tree of ${query.word}` })),
    h("details", { ontoggle }, h("summary", "The merge log, as the thesis prints it"), log),
  );
}
