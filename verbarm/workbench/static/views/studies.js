// Studies: the same clips for every speaker, in counterbalanced orders.
import { download, get, post } from "../api.js";
import { card } from "../clips.js";
import { button, count, field, fill, form, h, hint, number, panel, select, submit, table, text } from "../dom.js";
import { linkButtons, linkHint, redraw, setLanguage, state } from "../state.js";

const PREVIEWED = 60;

export async function studies() {
  const { studies, texts } = await get("/api/studies");
  return [studies.map(study), panel("A new study", design(texts))];
}

function study({ name, language, clips, numbers, warm_ups, seed, speakers }) {
  const total = clips.length + warm_ups.length;
  const enrol = async ({ speaker }) => {
    await post("/api/speakers", { language, name: speaker, study: name });
    redraw();
  };
  const row = (each) => [
    h("bdi", each.name),
    h(".progress", h("progress", { max: total, value: each.done }), `${each.done} / ${total}`),
    h(".row.small", linkButtons(each)),
  ];
  const preview = h(".cards");
  const ontoggle = async () => {
    if (preview.children.length) return;
    const shown = await Promise.all(numbers.slice(0, PREVIEWED).map((each) => get(`/api/clips/${each}`)));
    fill(preview, shown.map((clip) => card(clip)));
  };
  return panel(
    [h("bdi", name), h("small", h("bdi", language), ` · ${count(clips.length, "clip")} · ${count(warm_ups.length, "warm-up")} · seed ${seed}`)],
    speakers.length > 0 && [table(["Speaker", "Answered", ""], speakers.map(row)), hint(linkHint())],
    form(".row", enrol, field("Another speaker", text("speaker", { required: true })), h("button", "Add")),
    h("details", { ontoggle }, h("summary", clips.length > PREVIEWED ? `The first ${PREVIEWED} clips` : "The clips"), preview),
    h(".row",
      h("a.button", { href: "#data", onclick: () => setLanguage(language) }, "Code the answers"),
      button("Download the trials", () => download(`${name}-trials.csv`, "/api/trials.csv", { name })),
      button("Download clips for use offline", () => download(`${name}.zip`, "/api/study.zip", { name }))),
  );
}

function design({ instructions, ...labels }) {
  const create = async ({ name, language, clips, ids, warm_ups, where, seed, view, ...texts }) => {
    const named = ids.split(/[,;\n]/).map((each) => each.trim()).filter(Boolean);
    const chosen = named.length ? named : +clips;
    const made = await post("/api/studies", { name, language, clips: chosen, warm_ups: +warm_ups, where, seed: +seed, view, texts });
    setLanguage(made.language);
    redraw();
    scrollTo(0, 0);
  };
  const views = state.set.views.map((each) => [each, each === "main" ? "the set's own" : each]);
  return form(
    ".stack",
    create,
    hint("Every speaker sees the same clips, in counterbalanced orders and without completion. ",
      "What they say is kept word for word, for you to code into verbs afterwards."),
    h(".fields",
      field("Study's name", text("name", { required: true })),
      field("Language", text("language", { value: state.language, required: true })),
      field("Clips", number("clips", 40, 1, 1000)),
      field("Warm-ups", number("warm_ups", 3, 0, 1000))),
    field("Instructions, in the speakers' language", h("textarea", { name: "instructions", dir: "auto", rows: 3, value: instructions })),
    h("details", h("summary", "Translate the rest of the speaker's page"),
      h(".fields.wide", Object.entries(labels).map(([part, english]) => field(english, text(part, { placeholder: english }))))),
    h("details", h("summary", "Which clips"),
      h(".fields.wide",
        field("Only those with", text("where", { placeholder: "schema=slide force=high" })),
        field("Or exactly these", text("ids", { placeholder: "sc000003, sc000017" })),
        field("Camera", select("view", views, { value: "corner" })),
        field("Seed", number("seed", 0, 0)))),
    h("div", submit("Create the study")),
  );
}
