// Data: coding what people said into labels, and tables in and out.
import { download, get, post, request, url } from "../api.js";
import { closeUp } from "../clips.js";
import { button, count, field, fill, form, h, hint, notify, panel, select, table, text, word } from "../dom.js";
import { refresh, state } from "../state.js";

const SHOWN = 200; // Rows to code at once.

export async function data() {
  const coder = h("div");
  const draw = async () => fill(coder, await coding());
  await draw();
  return [h(".columns", exporting(), importing(draw)), coder];
}

async function coding() {
  const { language } = state;
  const utterances = await get("/api/utterances", { language });
  if (!utterances.length) return panel("Coding", hint("What people say will be listed here, for you to code into verbs."));
  const [known, status, rows] = [h("datalist", { id: "codes" }), h("small"), h(".coding")];
  const tally = () => {
    const labels = new Set(utterances.map((each) => each.label).filter(Boolean));
    fill(known, [...labels].map((value) => h("option", { value })));
    fill(status, `${utterances.filter((each) => !each.label).length} of ${utterances.length} still to code`);
  };
  const row = (each) => {
    const box = text("label", { value: each.label ?? "", list: "codes", ariaLabel: `Label for ${each.said}`, className: "word" });
    box.onchange = async () => {
      box.classList.remove("saved");
      await post("/api/code", { language, said: each.said, label: box.value });
      each.label = box.value.trim() || null;
      box.classList.add("saved");
      tally();
    };
    box.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing) box.closest("tr").nextSibling?.querySelector("input").focus();
    };
    const watch = async () => closeUp(await get(`/api/clips/${each.clips[0]}`));
    return [button(word(each.said), watch, ".quiet"), each.count, box];
  };
  const list = (sought = "") => {
    const found = utterances.filter((each) => `${each.said} ${each.label ?? ""}`.toLowerCase().includes(sought.toLowerCase()));
    fill(rows, table(["What was said", "Times", "Label"], found.slice(0, SHOWN).map(row)),
      found.length > SHOWN && hint(`And ${found.length - SHOWN} more. Search for them, or come back when these are coded.`));
  };
  tally();
  list();
  return panel(
    ["Coding", status],
    hint("The arm learns the label; what was said is never changed. Give two spellings one label to merge them, or none to leave an answer out."),
    text("search", { placeholder: "Search", ariaLabel: "Search", oninput: (event) => list(event.target.value) }),
    rows,
    known,
  );
}

function exporting() {
  const sources = [["", "anyone"], ["person", "people"], ["model", "models"]];
  return panel(
    "Export",
    hint("A CSV file with a row for each response: the clip, the speaker, what was said, and its label."),
    form(".row", (query) => download("labels.csv", "/api/labels.csv", query),
      field("Languages", select("language", [["", "all"], ...state.set.languages])),
      field("By", select("source", sources)),
      h("button", "Download CSV")),
  );
}

function importing(changed) {
  const upload = async ({ language, file }) => {
    const { labels, unlabelled } = await (await request(url("/api/labels.csv", { language }), { method: "POST", body: file })).json();
    await refresh();
    await changed();
    notify(`Stored ${count(labels, "label")}.${unlabelled ? ` Blank, or still to code: ${count(unlabelled, "row")}.` : ""}`, true);
  };
  return panel(
    "Import",
    hint("An export, a study's answer sheet, or any table with the columns scenario, label and speaker. ",
      "It replaces what those speakers said of those clips."),
    form(".row", upload,
      field("Table", h("input", { type: "file", name: "file", accept: ".csv,.tsv,.txt", required: true })),
      field("Language, if it names none", text("language", { value: state.language })),
      h("button", "Import")),
  );
}
