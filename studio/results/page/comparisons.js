// Every test, with its difference and interval drawn against zero.

import { el, emptyState, headingRow, select, tableRow } from "../common/dom.js";
import { card, choices } from "./parts.js";

const SETS = { primary: "Primary", reliable: "Reliable", all: "All" };
const NONE = {
  primary: "No primary test fits this choice. Splits by segment are exploratory, and stand under All.",
  reliable: "No difference here is more than chance explains.",
  all: "A test needs two ads, versions or groups, with at least two people in each.",
};

export function comparisonsView(page, { only, counts, rows, alpha, exploratory_alpha }) {
  const sets = choices(
    "Tests",
    Object.entries(SETS).map(([name, title]) => [name, `${title} (${counts[name]})`]),
    only,
    (name) => page.go({ only: name }),
  );
  const ads = select([["", "Every ad"], ...page.shown.ads], page.choice.ad, {
    "aria-label": "Ad",
    "data-key": "ad",
    onchange: () => page.go({ ad: ads.value }),
  });
  const top = el("div", { class: "row spread" }, sets, ads);
  if (!rows.length) return card(null, top, emptyState("No comparisons", NONE[only]));
  const head = headingRow(["Measure", "Compared", "Difference", "Against zero", "p", "Verdict"]);
  const cut =
    rows.length < counts[only]
      ? `These are the ${rows.length} clearest of ${counts[only]}. The workbook has all. `
      : "";
  const note = `${cut}Each p allows for the number of tests, and the intervals do not. Exploratory tests were not planned, and need p under ${exploratory_alpha}: take them as leads for the next study.`;
  const lines = rows.map((row) => line(row, row.numbers.primary ? alpha : exploratory_alpha));
  const table = el("table", { class: "comparisons" }, el("thead", {}, head), el("tbody", {}, lines));
  return card(null, top, el("div", { class: "scrolls" }, table), el("small", {}, note));
}

function verdict({ reliable, primary, has_head_start }, limit) {
  if (has_head_start) {
    return [el("span", { class: "tag" }, "no verdict"), el("small", {}, "most were already looking there")];
  }
  return [
    el("span", { class: reliable ? "tag ok" : "tag" }, reliable ? "reliable" : "not reliable"),
    el("small", {}, `${primary ? "primary" : "exploratory"}: needs p under ${limit}`),
  ];
}

function line({ ad, measure, levels, difference, interval, p, numbers }, limit) {
  const cells = [
    [measure, el("small", {}, ad)],
    [levels, el("small", {}, `${numbers.test}, n ${numbers.people_a} and ${numbers.people_b}`)],
    [el("b", {}, difference), el("small", {}, interval)],
    againstZero(numbers),
    p,
    verdict(numbers, limit),
  ];
  return tableRow(cells);
}

/** Each has its own scale, since their units differ. */
function againstZero({ difference, low, high, reliable }) {
  const farthest = Math.max(Math.abs(low), Math.abs(high)) || 1;
  // In percent, with zero in the middle and room for the dot at each end.
  const at = (value) => 50 + (46 * value) / farthest;
  const interval = el("i", { class: "interval", style: `left: ${at(low)}%; width: ${at(high) - at(low)}%` });
  return el(
    "span",
    { class: `forest${reliable ? " reliable" : ""}` },
    interval,
    el("i", { class: "dot", style: `left: ${at(difference)}%` }),
  );
}
