// A page for one settings file: its parts in a list at the left, and the chosen one at the right.

import { button, byId, changeDetector, el, emptyState, fill, titled } from "../dom.js";
import { place, rememberPlace } from "../drafts.js";
import { keepDrawn, refresh, reveal } from "./drawing.js";
import { fieldsOf } from "./form.js";
import { statusLine } from "./status.js";

/** The form of one of the file's tables, under its title. */
export function tablePart(setting) {
  const { title, description } = setting.declared;
  return [titled(title, description), el("div", { class: "card" }, fieldsOf(setting))];
}

/** The list's entry for a part. */
export function partButton(part, ...words) {
  return button(words, null, { class: "item", "data-part": part });
}

/**
 * `content` makes a part, `items` the list, and `listed` tells all that the list depends on. `existing` gives
 * the part to show for one that may have gone, and `partOf` the part that holds a place among the values.
 * `leave` is told of a part that is left. `wordsFor` and `confirm` are those of the status line.
 */
export function showParts(
  store,
  { content, items, listed = () => [], existing, partOf, leave, wordsFor, confirm = undefined },
) {
  const list = byId("parts");
  const pane = byId("part");
  const hasListChanged = changeDetector();
  let current = place("part");
  // What the part is to show first, as it was passed to `go`.
  let start = "";

  const redraw = keepDrawn(pane, store, () => {
    current = existing(current);
    return el("div", { class: "sheet stack" }, content(current, start));
  });

  function drawList() {
    if (!store.values) return;
    if (hasListChanged(listed())) {
      const focused = list.querySelector(":focus")?.dataset.part;
      fill(list, items());
      list.querySelector(`[data-part="${focused}"]`)?.focus();
    }
    const withMistakes = store.problems.map((problem) => partOf(problem.place));
    for (const item of list.querySelectorAll("[data-part]")) {
      item.ariaCurrent = item.dataset.part === current ? "true" : null;
      item.classList.toggle("holds-mistake", withMistakes.includes(item.dataset.part));
    }
  }

  function go(part, startWith = "") {
    leave(current);
    current = part;
    start = startWith;
    rememberPlace({ part });
    redraw();
    pane.scrollTop = 0;
    drawList();
  }

  function goTo(steps) {
    go(partOf(steps));
    reveal(pane, steps);
  }

  list.onclick = (event) => {
    const item = event.target.closest("[data-part]");
    if (item) go(item.dataset.part);
  };
  store.addEventListener("replace", drawList);
  store.addEventListener("status", () => {
    drawList();
    const remedy = "Mend it in a text editor as the line below says. This page then shows it.";
    if (!store.values) fill(pane, emptyState(`${store.name} cannot be read`, remedy));
  });
  document.body.append(statusLine(store, { goTo, wordsFor, confirm }));
  return { go, redraw, current: () => current, refresh: () => refresh(pane) };
}
