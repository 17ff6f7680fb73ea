// A table of counts by two words, in which each count leads to its clips.
import { count, h, hint, word } from "./dom.js";

const DEEP = 0.55; // The share from which a cell is dark enough for white figures.

export const named = (said) => (said ? word(said) : h("i", "no word"));

/** A cell as dark as its share. */
export const shaded = (share, classes, ...children) =>
  h(`td.shaded${classes}${share > DEEP ? ".deep" : ""}`, { style: { "--share": share } }, children);

/** `open(row, column)` is called with a cell's words. `isWrong` tints a cell, and `end` closes a row. */
export function matrix({ rows, columns, counts, left_out }, { title, open, isWrong = () => false, end = () => null }) {
  const line = (row, place) => {
    const total = counts[place].reduce((sum, each) => sum + each);
    const box = (column, at) => {
      const times = counts[place][at];
      if (!times) return h("td");
      const shown = times < 10 ? +times.toFixed(1) : Math.round(times);
      const ariaLabel = `${title(row, column)}: ${shown}`;
      const link = h("button", { title: ariaLabel, ariaLabel, onclick: () => open(row, column) }, shown);
      return shaded(times / total, isWrong(row, column) ? ".wrong" : "", link);
    };
    return h("tr", h("th", word(row)), columns.map(box), end(counts[place][place] / total));
  };
  const head = h("thead", h("tr", h("td"), columns.map((column) => h("th", h("span", named(column))))));
  return [
    h(".scroll", h("table.matrix", head, h("tbody", rows.map(line)))),
    left_out > 0 && hint(`${count(left_out, "rarer label")} left out.`),
  ];
}
