// Watching clips and naming them. It uses nothing but a speaker's link.
import { get, post } from "./api.js";
import { busy, fill, h, text } from "./dom.js";
import { player } from "./player.js";

const OFFERED = 8; // Completions.
const folded = (words) => words.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

export async function labeller(link) {
  let state = await get(`${link}/state`);
  let began;
  const { texts } = state;
  const root = h(".labeller");
  const movie = player(link, state.views, texts);
  const progress = h(".progress");
  const offers = h(".offers");
  const boxes = state.slots.map((slot) =>
    text("word", { className: "word", ariaLabel: slot || texts.question, enterKeyHint: "send" }),
  );
  const key = (name) => h("kbd", name);
  const control = (title, shortcut, onclick) => h("button", { type: "button", onclick }, h("bdi", title), key(shortcut));
  const skip = control(texts.skip, "Shift Enter", () => send([]));
  const undo = control(texts.undo, "Ctrl Z", () => busy(root, takeBack));
  const named = (box, place) => h("label.field", boxes.length > 1 && h("span", state.slots[place]), box);
  const answer = h("form.answer", h(".boxes", boxes.map(named)), h("button.primary", h("bdi", texts.next), key("Enter")));
  const question = h("h2", { dir: "auto" }, texts.question);
  const actions = h(".actions");
  movie.slow.append(key("Shift ↓"));
  movie.angle.append(key("Shift ↑"));
  boxes[0].dataset.focus = "";

  function show(words = []) {
    undo.disabled = state.last === null;
    fill(
      progress,
      h("bdi", state.speaker),
      h("progress", { max: state.total || 1, value: state.done }),
      state.practice && h("bdi.tag", texts.practice),
      h("span", `${state.done} / ${state.total}`),
    );
    if (state.clip === null) {
      return fill(root, progress, h(".welcome", h("h2", { dir: "auto" }, texts.thanks), undo));
    }
    fill(actions, skip, undo);
    // Boxes that stay in the page keep a phone's keyboard open.
    if (!root.contains(answer)) fill(root, progress, movie.element, question, answer, offers, actions);
    boxes.forEach((box, place) => (box.value = words[place] ?? ""));
    boxes[0].focus({ preventScroll: true });
    offer(0);
    began = null;
    const { clip } = state;
    movie.show(clip).then(async () => {
      if (clip !== state.clip) return;
      began = performance.now();
      movie.prepare((await get(`${link}/after`)).clip);
    });
  }

  function send(words) {
    return busy(root, async () => {
      const seconds = began && Math.round(performance.now() - began) / 1000;
      await post(`${link}/answer`, { turn: state.turn, words, seconds });
      state = await get(`${link}/state`);
      show();
    });
  }

  async function takeBack() {
    const { words } = await post(`${link}/undo`, { turn: state.last });
    state = await get(`${link}/state`);
    show(words);
    boxes[0].select();
  }

  function offer(place) {
    const box = boxes[place];
    const matches = state.words[place].filter((each) => folded(each).startsWith(folded(box.value.trim())));
    const onmousedown = (event) => event.preventDefault();
    const chip = (each) =>
      h("button.chip.word", { type: "button", tabIndex: -1, dir: "auto", onmousedown, onclick: () => pick(each) }, each);
    const pick = (each) => {
      box.value = each;
      for (const other of offers.children) other.ariaPressed = String(other.textContent === each);
    };
    fill(offers, matches.slice(0, OFFERED).map(chip), matches.length > 0 && key("↓ ↑"));
  }

  function step(by) {
    const chips = [...offers.querySelectorAll("button")];
    const at = chips.findIndex((chip) => chip.ariaPressed === "true");
    chips.at(at < 0 ? Math.min(by, 0) : (at + by) % chips.length)?.click();
  }

  boxes.forEach((box, place) => (box.oninput = box.onfocus = () => offer(place)));
  answer.onsubmit = (event) => {
    event.preventDefault();
    if (boxes.some((box) => box.value.trim())) send(boxes.map((box) => box.value));
  };

  function onKey(event) {
    if (!root.isConnected) return removeEventListener("keydown", onKey);
    // While an input method is composing, Enter and the arrows are its own.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.target !== document.body && !root.contains(event.target)) return;
    const asking = root.contains(answer);
    const shifted = { Enter: skip, ArrowDown: movie.slow, ArrowUp: movie.angle }[event.key];
    const isZ = event.key.toLowerCase() === "z" || (event.code === "KeyZ" && !/^[a-z]$/i.test(event.key));
    if ((event.ctrlKey || event.metaKey) && isZ && !(asking && boxes.some((box) => box.value))) {
      if (!event.repeat) undo.click();
    } else if (asking && event.shiftKey && shifted) {
      if (!event.repeat) shifted.click();
    } else if (asking && (event.key === "ArrowDown" || event.key === "ArrowUp")) step(event.key === "ArrowUp" ? -1 : 1);
    else return;
    event.preventDefault();
  }
  addEventListener("keydown", onKey);

  if (state.study && state.clip !== null) {
    const start = h("button.primary", { "data-focus": "", onclick: () => show() }, texts.start);
    fill(root, h(".welcome", h("p", { dir: "auto" }, texts.instructions), start));
  } else show();
  return root;
}
