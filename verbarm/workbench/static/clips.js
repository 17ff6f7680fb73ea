// Clips as the researcher sees them: cards, pages of cards, and a closer look.
import { get } from "./api.js";
import { button, count, fill, h, hint, latest, meter, modelTag, percent, table, word } from "./dom.js";
import { fetched, looping, player } from "./player.js";
import { state } from "./state.js";

const PAGE = 24;
const HOVER = 250; // ms before a card plays, so that passing over a row does not film it all.

export const terms = (fstruct) =>
  h(".terms", Object.entries(fstruct).map(([name, value]) => h("span", h("i", name), " ", value)));

/** `playing` shows the movie at once, and not only under the pointer. */
export function card(clip, { playing = false, caption = usualCaption } = {}) {
  const picture = h(".screen", h("img", { src: `/api/clips/${clip.number}.jpg`, alt: "", loading: "lazy" }));
  const element = h("button.card", { type: "button", onclick: () => closeUp(clip) }, picture, h(".caption", caption(clip)));
  const movie = `/api/clips/${clip.number}.mp4`;
  if (playing) {
    const watcher = new IntersectionObserver(([entry]) => {
      if (!entry.isIntersecting) return;
      watcher.disconnect();
      picture.append(looping({ src: movie }));
    });
    watcher.observe(element);
  } else {
    let timer;
    element.onpointerenter = () => (timer = setTimeout(async () => {
      const src = await fetched(movie);
      if (element.matches(":hover") && !picture.querySelector("video")) picture.append(looping({ src }));
    }, HOVER));
    element.onpointerleave = () => {
      clearTimeout(timer);
      picture.querySelector("video")?.remove();
    };
  }
  return element;
}

function usualCaption(clip) {
  const own = clip.responses.filter((each) => each.language === state.language && each.label);
  const people = own.filter((each) => each.source === "person");
  const labels = [...new Set((people.length ? people : own).map((each) => each.label))];
  return [
    labels.length > 0 && h("div", labels.map((each, i) => [i > 0 && ", ", word(each)]), !people.length && h("small", " model")),
    clip.failure && h("span.tag.bad", clip.failure),
    h("small", [clip.features.schema, clip.features.dir, clip.object].filter(Boolean).join(" · ")),
  ];
}

/** `load(start)` gives {total, clips}. Call the result's `show` to begin, or to begin again. */
export function pages(load, options) {
  const element = h(".pages");
  const show = latest(element, async (start = 0) => {
    const { total, clips } = await load(start);
    const turn = (title, to) => Object.assign(button(title, () => show(to)), { disabled: to < 0 || to >= total });
    const range = total > PAGE ? `${(start + 1).toLocaleString("en")}–${(start + clips.length).toLocaleString("en")} of ` : "";
    return [
      h(".pager", h("span", range + count(total, "clip")), total > PAGE && [turn("Previous", start - PAGE), turn("Next", start + PAGE)]),
      h(".cards", clips.map((clip) => card(clip, options))),
    ];
  });
  return { element, show };
}

export async function closeUp(clip) {
  const movie = player("/api", ["main", "above"]);
  const why = h("div");
  const responses = clip.responses.map((each) => [
    [h("bdi", each.speaker), " ", each.source === "model" && modelTag()],
    h("bdi", each.language),
    word(each.label ?? each.said),
  ]);
  const dialog = h(
    "dialog",
    { onclose: () => dialog.remove(), onclick: (event) => event.target === dialog && dialog.close() },
    h(".sheet",
      h(".between", h("h2", `${clip.id} · ${clip.object}`), button("Close", () => dialog.close())),
      h(".columns",
        h("div", movie.element, clip.failure && h("p", h("span.tag.bad", `failed: ${clip.failure}`)), terms(clip.features)),
        h("div", responses.length ? table(["Speaker", "Language", "Label"], responses) : hint("Nobody has labelled it."), why))),
  );
  document.body.append(dialog);
  dialog.showModal();
  movie.show(clip.number);
  if (state.set.trained.includes(state.language) && !clip.failure) {
    fill(why, explained(clip, await get("/api/explanation", { language: state.language, clip: clip.id })));
  }
}

function explained(clip, { ranked, choices }) {
  const reasons = ({ word: chosen, rival, evidence }) => {
    const strongest = Object.entries(evidence).filter(([, weight]) => weight > 0.1).slice(0, 3);
    return strongest.length > 0 && [
      hint(word(chosen), " rather than ", rival ? word(rival) : "no word", ", because of"),
      terms(Object.fromEntries(strongest.map(([name]) => [name, clip.features[name]]))),
    ];
  };
  return [
    h("h3", "What the lexicon says, having heard every label"),
    h(".ranks", ranked.map(([label, p]) => [word(label), meter(p), h("small", percent(p))])),
    choices.map(reasons),
  ];
}
