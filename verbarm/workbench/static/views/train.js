// Train: choose whose labels to learn from, and how to test the result.
import { download, get, post } from "../api.js";
import { button, check, count, field, figure, fill, form, h, hint, modelTag, panel, percent, select, submit, word } from "../dom.js";
import { running } from "../running.js";
import { firstGo, provenance, redraw, refresh, setLanguage, state } from "../state.js";

const METHODS = [["default", "Default"], ["thesis", "Bailey (1997), as published"]];
const SPLITS = [
  ["clips", "each fifth of the clips in turn"],
  ["speaker", "each speaker in turn"],
  ["object", "each kind of object in turn"],
  ["none", "nothing"],
];

export async function train() {
  const { set, language } = state;
  const voices = set.voices.filter((each) => each.language === language && each.labels);
  const result = h(".stack");
  if (set.trained.includes(language)) {
    fill(result, await get("/api/lexicon", { language }).then(learned, (error) => panel(null, hint(error.message))));
  }
  const { uncoded } = await get("/api/language", { language });
  const waiting = `${count(uncoded, "answer")} cannot be learned from until coded.`;
  const first = uncoded ? firstGo(waiting, "Data") : firstGo("There are no labels to learn from yet.", "Label");
  const note = uncoded > 0 && hint(waiting, " ", h("a", { href: "#data" }, "Go to Data"));
  return [voices.length ? lesson(voices, result, note) : first, result, await informant()];
}

function lesson(voices, result, note) {
  const { set, language } = state;
  const people = voices.some((each) => each.source === "person");
  const voice = ({ name, source, labels }) =>
    check([h("bdi", name), h("small", count(labels, "label")), source === "model" && modelTag()], {
      name: "speakers",
      value: name,
      checked: source === "person" || !people,
    });
  const start = async ({ method, split, mix }, data) => {
    const speakers = data.getAll("speakers");
    if (!speakers.length) throw new Error("Choose at least one speaker.");
    fill(result, learned(await post("/api/train", { language, speakers, method, split, mix: !!mix })));
    await refresh();
  };
  const onchange = (event) => {
    setLanguage(event.target.value);
    redraw();
  };
  return panel("Teach the arm", form(
    ".stack",
    start,
    h(".fields.wide",
      field("Language", select("language", set.languages, { value: language, onchange })),
      field("Method", select("method", METHODS)),
      field("To test, hold out", select("split", SPLITS))),
    h("fieldset", h("legend", "Speakers"), voices.map(voice)),
    note,
    voices.some((each) => each.source === "model") && check("Allow people's labels and verdicts to be mixed with the model's", { name: "mix" }),
    h("div", submit("Train")),
  ));
}

function learned(lexicon) {
  const words = lexicon.slots.flatMap((slot) => slot.words);
  const save = () => download(`${lexicon.language}.json`, "/api/lexicon.json", { language: lexicon.language });
  return panel(
    "The lexicon",
    h(".figures",
      figure(words.length, "words"),
      figure(words.reduce((sum, each) => sum + each.senses, 0), "senses"),
      figure(percent(lexicon.label), "of labels recognised")),
    h(".chips", words.map((each) => h("span.chip", word(each.word), h("small", each.examples)))),
    provenance(lexicon),
    hint(`Tested ${lexicon.protocol}.`),
    h(".row",
      h("a.button.primary", { href: "#obey" }, "Give a command"),
      h("a.button", { href: "#inspect" }, "See the senses"),
      button("Download the lexicon", save)),
  );
}

async function informant() {
  const run = running(({ state }) => state === "done" && redraw());
  const status = await get("/api/run");
  const start = async ({ language }) => {
    await run.watch(await post("/api/run/label", { language }));
    setLanguage(language);
  };
  if (status.job === "label") run.watch(status);
  return panel(
    "No speaker at hand?",
    hint("A program can watch the clips and name them. Its labels are marked model-labelled, and kept apart from people's."),
    form(".row", start, field("Model's language", select("language", state.set.informants, { value: "english" })), h("button", "Ask the model informant")),
    run.element,
  );
}
