// All the ads side by side, by the measures that matter most.

import { button, el, emptyState, fill } from "../common/dom.js";
import { card, colourOf, estimateCell, EVERYONE_COLOUR, pictureAddress, scaleOf, swatch } from "./parts.js";

// The place of the column that the ads are sorted by, if any.
let sortedBy = null;

export function adsView(page, { columns, ads }) {
  if (!ads.length) {
    return emptyState("No ad has a scorecard", "Nobody who is in the results was shown an ad.");
  }
  const { level } = page.choice;
  const leading = (row) => (level ? row?.by_level[0] : row?.overall);
  const scales = columns.map((column, at) =>
    scaleOf(
      column,
      ads.flatMap((ad) => [ad.rows[at]?.overall, ...(ad.rows[at]?.by_level ?? [])]),
    ),
  );
  const table = el("table", { class: "scores index" });

  function heading(column, at) {
    function sort() {
      sortedBy = sortedBy === at ? null : at;
      draw();
      table.querySelectorAll("thead button")[at].focus();
    }
    const words = [
      el("span", { title: column.title }, column.title),
      el("small", {}, column.topic === "attention" ? column.group : column.note),
    ];
    const sorting = button(words, sort, {
      class: "plain",
      title: "Sort by this, highest first",
      "data-key": `sort ${at}`,
    });
    return el("th", { scope: "col", "aria-sort": sortedBy === at ? "descending" : null }, sorting);
  }

  function rows(ad) {
    const thumbnail =
      ad.view && el("img", { loading: "lazy", src: pictureAddress(page, ad.view, "thumbnail"), alt: "" });
    const name = button(
      [el("span", { class: "thumbnail" }, thumbnail), ad.label],
      () => page.go({ name: "ad", ad: ad.ad }),
      { class: "plain ad" },
    );
    const first = el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      ad.rows.map((row, at) => estimateCell(leading(row), scales[at], level ? colourOf(0) : EVERYONE_COLOUR)),
    );
    const parts = (level ? [] : ad.levels).map((each, number) => {
      const cells = ad.rows.map((row, at) =>
        estimateCell(row?.by_level[number], scales[at], colourOf(number)),
      );
      return el("tr", { class: "part" }, el("th", { scope: "row" }, swatch(colourOf(number)), each), cells);
    });
    return el("tbody", {}, first, parts);
  }

  function draw() {
    const mean = (ad) => leading(ad.rows[sortedBy])?.mean ?? -Number.MAX_VALUE;
    const ordered = sortedBy == null ? ads : ads.toSorted((a, b) => mean(b) - mean(a));
    fill(
      table,
      el("thead", {}, el("tr", {}, el("th", { scope: "col" }, "Ad"), columns.map(heading))),
      ordered.map(rows),
    );
  }

  draw();
  const note = `Means of ${level ? `the group “${level}”` : "everyone"}, with 95% intervals. Whether two of them differ is tested under Comparisons.`;
  return card(null, el("div", { class: "scrolls" }, table), el("small", {}, note));
}
