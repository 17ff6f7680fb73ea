// Recognize: how often the lexicon names an action as its speakers did, and the clips behind each count.
import { get } from "../api.js";
import { pages } from "../clips.js";
import { check, figure, fill, h, hint, latest, panel, percent, word } from "../dom.js";
import { matrix, named } from "../matrix.js";
import { provenance, state } from "../state.js";

export async function recognize() {
  const { language } = state;
  const lexicon = await get("/api/lexicon", { language });
  const [counts, cell] = [h("div"), h("div")];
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

  const draw = latest(counts, async (whole) => {
    fill(cell);
    return matrix(await get("/api/confusion", { language, whole }), {
      title: (truth, said) => `${truth}, recognised as ${said || "no word"}`,
      open: (truth, said) => open(truth, said, whole),
      isWrong: (truth, said) => truth !== said,
      end: (right) => h("td.rate", percent(right)),
    });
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
        counts)),
    cell,
  ];
}
