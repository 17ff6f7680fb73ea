// The progress of a run, with a way to cancel it.
import { get, post } from "./api.js";
import { button, fill, h } from "./dom.js";

const POLL = 500; // ms

/** `ended` is called when a run that was seen running stops, for whatever reason. */
export function running(ended) {
  const element = h(".run", { role: "status" });
  const [bar, words] = [h("progress"), h("span")];
  const cancel = button("Cancel", () => post("/api/run/cancel"));

  async function watch(run, seen = false) {
    if (run.state !== "running") {
      fill(element, run.error && h("p.problem", run.error));
      return seen && ended(run);
    }
    if (run.last) Object.assign(bar, { max: run.last - run.first, value: run.scenarios - run.first });
    words.textContent = run.last ? `${bar.value} of ${bar.max} performed` : "The model informant is watching every clip";
    if (!element.contains(bar)) fill(element, bar, words, cancel);
    setTimeout(async () => element.isConnected && watch(await get("/api/run"), true), POLL);
  }

  return { element, watch };
}
