// A looping movie with slow motion and a second camera angle.
import { request, url } from "./api.js";
import { h } from "./dom.js";

const SLOW = 0.25;
const REST = 500; // ms on the last frame, so that the loop's jump is not taken for part of the action.
const KEPT = 12; // Movies held in memory.
const movies = new Map();

/** A movie's address in memory. The server may first have to film it. */
export function fetched(address) {
  const movie = movies.get(address) ?? request(address).then(async (r) => URL.createObjectURL(await r.blob()));
  movies.delete(address);
  movies.set(address, movie);
  movie.catch(() => movies.delete(address));
  if (movies.size > KEPT) {
    const [oldest, gone] = movies.entries().next().value;
    movies.delete(oldest);
    gone.then(URL.revokeObjectURL, () => {});
  }
  return movie;
}

export function looping(properties = {}) {
  const video = h("video", { muted: true, autoplay: true, playsInline: true, ...properties });
  video.onended = () => setTimeout(() => video.ended && video.isConnected && video.play().catch(() => {}), REST);
  return video;
}

export function player(base, views, texts = { slow: "Slow", angle: "Other angle" }) {
  const video = looping();
  const screen = h(".screen", video);
  const toggle = (title) => h("button.toggle", { type: "button", ariaPressed: "false", dir: "auto" }, title);
  const [slow, angle] = [toggle(texts.slow), toggle(texts.angle)];
  const isOn = (button) => button.ariaPressed === "true";
  const address = (clip, turned = isOn(angle), slowed = isOn(slow)) =>
    url(`${base}/clips/${clip}.mp4`, { view: views[+turned], slow: slowed });
  let shown;

  async function load() {
    const wanted = address(shown);
    screen.ariaBusy = "true";
    try {
      const source = await fetched(wanted);
      if (wanted === address(shown)) video.src = source;
    } finally {
      if (wanted === address(shown)) screen.ariaBusy = null;
    }
  }

  for (const button of [slow, angle]) {
    button.onmousedown = (event) => event.preventDefault(); // The speaker goes on typing.
    button.onclick = () => {
      button.ariaPressed = String(!isOn(button));
      if (button === slow) video.playbackRate = isOn(slow) ? SLOW : 1; // Until the smooth one is filmed.
      return load();
    };
  }

  function show(clip) {
    shown = clip;
    slow.ariaPressed = angle.ariaPressed = "false";
    video.removeAttribute("src"); // Never the last clip above the next one's question.
    video.load();
    return load();
  }

  /** Fetch a clip that is yet to be shown. If that fails, showing it tries again. */
  const prepare = (clip) => clip !== null && fetched(address(clip, false, false)).catch(() => {});

  return { element: h(".player", screen, h(".toggles", slow, angle)), show, prepare, slow, angle };
}
