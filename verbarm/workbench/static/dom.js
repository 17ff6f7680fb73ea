// Building elements. Text only ever becomes text nodes, so nothing that is typed can become markup.

/** An element, as in h("button.primary", {onclick}, "Train"). Children that are null or false are dropped. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  fill(element, rest);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (name.includes("-") || name === "list") element.setAttribute(name, value);
    else if (value !== undefined) element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((each) => each != null && each !== false));
  return element;
}

/** A word of the language being studied, in its own direction of writing. */
export const word = (text) => h("bdi.word", text);
export const percent = (share) => `${Math.round(100 * share)}%`;
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const hint = (...text) => h("p.hint", text);
export const panel = (title, ...children) => h("section.panel", title && h("h2", title), children);
export const field = (title, control) => h("label.field", h("span", title), control);
export const check = (title, properties) => h("label.check", h("input", { type: "checkbox", ...properties }), title);
export const number = (name, value, min, max) => h("input", { type: "number", name, value, min, max, required: true });
export const submit = (title) => h("button.primary", title);
export const meter = (share) => h("span.meter", { style: { "--share": share } });
export const figure = (value, caption) => h(".figure", h("b", value), h("span", caption));
export const modelTag = () => h("span.tag", "model-labelled");

/** A box for words in any script, which the browser must not correct into English. */
export function text(name, properties = {}) {
  const plain = { dir: "auto", autocomplete: "off", autocapitalize: "none", spellcheck: false };
  return h("input", { type: "text", name, ...plain, ...properties });
}

/** Options are values, or [value, title] pairs. */
export function select(name, options, properties = {}) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, each]));
  return h("select", { name, ...properties }, pairs.map(([value, title]) => h("option", { value }, title)));
}

export function table(headings, rows) {
  const head = h("thead", h("tr", headings.map((each) => h("th", each))));
  return h(".scroll", h("table", head, h("tbody", rows.map((row) => h("tr", row.map((cell) => h("td", cell)))))));
}

/** A button that cannot be pressed again until its action has ended. */
export function button(title, action, classes = "") {
  const element = h(`button${classes}`, { type: "button", onclick: () => busy(element, action) }, title);
  return element;
}

/** A form whose action gets its values by name. */
export function form(classes, action, ...children) {
  const element = h(`form${classes}`, children);
  element.onsubmit = (event) => {
    event.preventDefault();
    const data = new FormData(element);
    busy(element, () => action(Object.fromEntries(data), data));
  };
  return element;
}

export async function busy(element, action) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  notify();
  try {
    await action();
  } catch (error) {
    notify(error.message);
  } finally {
    element.ariaBusy = null;
  }
}

/** A function that fills the element with what `make` gives, unless it has been called again meanwhile. */
export function latest(element, make) {
  let calls = 0;
  return async (...parameters) => {
    const call = ++calls;
    const children = await make(...parameters);
    if (call === calls) fill(element, children);
  };
}

export function notify(message, good = false) {
  const notice = document.getElementById("notice");
  Object.assign(notice, { textContent: message ?? "", hidden: !message, className: good ? "good" : "" });
  notice.onclick = () => notify();
  if (good) setTimeout(() => notice.textContent === message && notify(), 5000);
}

addEventListener("unhandledrejection", (event) => notify(event.reason.message));
