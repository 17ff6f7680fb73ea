// Recognize: how often the lexicon names an action as its speakers did, and the clips behind each count.
import { get } from "../api.js";
import { pages } from "../clips.js";
import { check, count, figure, fill, h, hint, latest, panel, percent, word } from "../dom.js";
import { provenance, state } from "../state.js";

const named = (said) => (said ? word(said) : h("i", "no word"));

export async function recognize() {
  const { language } = state;
  const lexicon = await get("/api/lexicon", { language });
  const [matrix, cell] = [h("div"), h("div")];
  const several = lexicon.slots.length > 1;

  async function open(truth, said, whole) {
    const caption = ({ test }) => [
      h("div", word(test.label), " ", h("small", h("bdi", test.speaker))),
      h("div", named(test.said), " ", h("small", "the arm")),
    ];
    const clips = pages((start) => get("/api/confused", { language, truth, said, whole, start }), { caption });
    await clips.show();
    fill(cell, panel(["Called ", word(truth), ", recognised as ", named(said)], clips.element));
    cell.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  const draw = latest(matrix, async (whole) => {
    const { rows, columns, counts, left_out } = await get("/api/confusion", { language, whole });
    const line = (truth, row) => {
      const total = counts[row].reduce((sum, each) => sum + each);
      const box = (said, column) => {
        const times = counts[row][column];
        const title = `${truth}, recognised as ${said || "no word"}: ${times}`;
        const kind = `td.shaded${truth === said ? "" : ".wrong"}${times / total > 0.55 ? ".deep" : ""}`;
        if (!times) return h("td");
        return h(kind, { style: { "--share": times / total } }, h("button", { title, ariaLabel: title, onclick: () => open(truth, said, whole) }, times));
      };
      return h("tr", h("th", word(truth)), columns.map(box), h("td.rate", percent(counts[row][row] / total)));
    };
    fill(cell);
    return [
      h(".scroll", h("table.matrix", h("thead", h("tr", h("td"), columns.map((said) => h("th", h("span", named(said)))))), h("tbody", rows.map(line)))),
      left_out > 0 && hint(`${count(left_out, "rarer label")} left out.`),
    ];
  });

  await draw(false);
  return [
    h(".sidebar",
      panel(null,
        h(".figures",
          figure(percent(lexicon.label), "of labels recognised"),
          several && figure(percent(lexicon.verb), "of verbs recognised")),
        hint(`Tested ${lexicon.protocol}.`),
        provenance(lexicon)),
      panel("Confusions",
        hint("A row is what the speakers said, and a column what the arm says. Choose a number to watch its clips."),
        several && check("Whole labels, not only verbs", { onchange: (event) => draw(event.target.checked) }),
        matrix)),
    cell,
  ];
}
