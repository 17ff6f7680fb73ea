// Generate: have the arm perform, and browse what it did.
import { get, post } from "../api.js";
import { pages, terms } from "../clips.js";
import { check, field, form, h, hint, number, panel, select, submit } from "../dom.js";
import { running } from "../running.js";
import { redraw, state } from "../state.js";

const COMMON = ["schema", "object", "dir", "force"];
const SPELT_OUT = { dir: "direction", accel: "acceleration", dur: "duration" };
const anyOf = (name, values) => field(SPELT_OUT[name] ?? name, select(name, [["", "any"], ...values]));
const chosen = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value));

/** A menu for each feature, with the less common ones folded away. */
function menus(values, first, more = []) {
  const rest = Object.keys(values).filter((name) => !COMMON.includes(name));
  return [
    h(".fields", first, COMMON.filter((name) => name in values).map((name) => anyOf(name, values[name]))),
    h("details", h("summary", "More"), h(".fields", rest.map((name) => anyOf(name, values[name])), more)),
  ];
}

export async function generate() {
  const { set } = state;
  const run = running((ended) => (ended.state !== "failed" || ended.scenarios > set.scenarios) && redraw());
  const start = async (count, settings) => run.watch(await post("/api/run/generate", { count, settings }));
  run.watch(await get("/api/run"));
  if (!set.is_set) return panel("Make the first clips", firstRun(set, start), run.element);
  return [panel(null, laterRun(set, start), run.element), set.scenarios > 0 && (await gallery(set))];
}

function firstRun(set, start) {
  const { elbow, ...features } = set.features; // The elbow follows from the direction.
  const begin = ({ count, seed, noise, clutter, video, ...where }) =>
    start(+count, { where: chosen(where), seed: +seed, noise: noise / 1000, clutter: +clutter, video: !!video });
  return form(
    ".stack",
    begin,
    hint("The arm pushes, lifts, presses, turns and touches things at random, and each action becomes a clip. ",
      "A thousand is a good start. Constraints hold for the whole set, so leave them open to study a whole language."),
    menus({ ...features, object: set.objects }, field("Clips", number("count", 1000, 1, 1000000)), [
      field("seed", number("seed", 0, 0)),
      field("other objects", number("clutter", 0, 0, 3)),
      field("aiming error, mm", number("noise", 0, 0, 50)),
    ]),
    check("Film every clip now. Otherwise each is filmed when it is first watched.", { name: "video" }),
    h("div", submit("Generate")),
  );
}

function laterRun({ settings }, start) {
  if (!settings) return hint("This set was made with options that only the command line has, so it is extended there.");
  return form(
    ".row",
    ({ count }) => start(+count),
    field("More clips", number("count", 200, 1, 1000000)),
    submit("Generate"),
    h(".aside", hint("A set keeps its settings. For others, serve a new folder."), terms({ ...settings.where, seed: settings.seed })),
  );
}

async function gallery(set) {
  const { language } = state;
  const { failure, ...values } = set.values;
  const { words } = await get("/api/language", { language });
  const labels = Object.entries(words).map(([label, times]) => [label, `${label} (${times})`]);
  const filters = h("form.stack", { onchange: () => clips.show() }, menus(values, [
    field("outcome", select("failure", [["", "any"], ["(none)", "succeeded"], ["(any)", "failed"], ...failure])),
    language && anyOf("label", [["(any)", "labelled"], ["(none)", "unlabelled"], ...labels]),
  ].filter(Boolean)));
  const clips = pages((start) => {
    const { label, ...where } = chosen(Object.fromEntries(new FormData(filters)));
    return post("/api/gallery", { where, label, language, start });
  });
  await clips.show();
  return panel("Gallery", filters, clips.element);
}
