// Compare: how two languages, or two speakers, carve up the same clips.
import { get } from "../api.js";
import { pages } from "../clips.js";
import { check, field, figure, fill, h, hint, latest, modelTag, panel, select, word } from "../dom.js";
import { matrix } from "../matrix.js";
import { firstGo, state } from "../state.js";

export async function compare() {
  const voices = state.set.voices.filter((each) => each.labels);
  if (voices.length < 2) return firstGo("This needs a second language or speaker. The model informant can be one.", "Train");
  const languages = [...new Set(voices.map((each) => each.language))];
  const several = (language) => voices.filter((each) => each.language === language).length > 1;
  const speakers = voices.filter((each) => several(each.language)).map((each) => `${each.language}:${each.name}`);
  const others = languages.filter((each) => each !== state.language);
  const [first, second] = languages.length < 2 ? speakers : [...languages.filter((each) => each === state.language), ...others];
  const [result, cell] = [h(".stack"), h("div")];

  async function open(query, row, column) {
    const clips = pages((start) => get("/api/overlapping", { ...query, row, column, start }));
    await clips.show();
    fill(cell, panel(["Called both ", word(row), " and ", word(column)], clips.element));
    cell.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  const draw = latest(result, async () => {
    const query = Object.fromEntries(new FormData(choice));
    fill(cell);
    const found = await get("/api/overlap", query).catch((error) => ({ error }));
    if (found.error) return hint(found.error.message);
    const [rows, columns] = found.sides.map((side) => [h("bdi", side.name), side.model && [" ", modelTag()]]);
    return [
      h(".figures",
        figure(found.clips.toLocaleString("en"), "clips named by both"),
        figure(found.correlation?.toFixed(2) ?? "–", "r, over which clips share a word")),
      hint("Rows are ", rows, " and columns ", columns, ". Speakers who differ each get a share of the clip. Choose a number to watch its clips."),
      matrix(found, { title: (row, column) => `${row} and ${column}`, open: (row, column) => open(query, row, column) }),
    ];
  });
  const side = (title, name, value) => field(title, select(name, [...languages, ...speakers], { value }));
  const choice = h("form.row", { onchange: draw },
    side("Rows", "first", first), side("Columns", "second", second), check("Whole labels, not only verbs", { name: "whole" }));
  await draw();
  return [panel(null, choice, result), cell];
}
