// Keeps a form up to date, with each mistake beside its field.

import { fill } from "../dom.js";
import { isSame } from "./store.js";

const startsWith = (place, start) => start.every((step, at) => step === place[at]);

/** The innermost part of a form that holds a place. */
function nodeAt(root, place) {
  return [...root.querySelectorAll("[data-setting]")].findLast((node) =>
    startsWith(place, node.setting.place),
  );
}

function showProblems(root, store) {
  const texts = new Map();
  for (const { place, text } of store.problems) {
    const node = nodeAt(root, place);
    if (node) texts.set(node, [...(texts.get(node) ?? []), text]);
  }
  for (const node of root.querySelectorAll("[data-setting]")) {
    const text = texts.get(node)?.join(" ") ?? "";
    const mistake = node.querySelector(":scope > .mistake");
    if (mistake.textContent !== text) mistake.textContent = text;
    node.classList.toggle(
      "holds-mistake",
      store.problems.some(({ place }) => startsWith(place, node.setting.place)),
    );
    const control = node.querySelector(
      ":scope > :is(input, textarea), :scope > label :is(input, textarea, select)",
    );
    control?.setAttribute("aria-invalid", text !== "");
  }
}

export function refresh(root) {
  for (const node of root.querySelectorAll("[data-live]")) node.refresh();
}

export function reveal(root, place) {
  const node = nodeAt(root, place);
  for (let outer = node; outer; outer = outer.parentElement) if (outer.matches("details")) outer.open = true;
  node?.scrollIntoView({ block: "center" });
  node?.querySelector("input:not([hidden]), textarea, select, button, summary")?.focus();
}

const controlsIn = (node) => [...node.querySelectorAll("input, textarea, select, button, summary")];

/** Call before `root` is drawn anew. What it returns gives the focus and the caret back afterwards. */
function noteFocus(root) {
  /** @type {any} */
  const focused = document.activeElement;
  const holder = root.contains(focused) && focused.closest("[data-setting]");
  if (!holder) return () => {};
  const { place } = holder.setting;
  const index = controlsIn(holder).indexOf(focused);
  return () => {
    const node = nodeAt(root, place);
    const control = node && isSame(node.setting.place, place) && controlsIn(node)[index];
    if (!control) return;
    control.focus({ preventScroll: true });
    if (focused.selectionStart != null && control.selectionStart != null) {
      control.setSelectionRange(focused.selectionStart, focused.selectionEnd);
    }
  };
}

/** Keeps `root` filled by `draw`, whatever changes the values. Returns the function that draws it anew. */
export function keepDrawn(root, store, draw) {
  function redraw() {
    const restoreFocus = noteFocus(root);
    const { scrollTop } = root;
    fill(root, store.values && draw());
    showProblems(root, store);
    root.scrollTop = scrollTop;
    restoreFocus();
  }
  store.addEventListener("replace", redraw);
  store.addEventListener("edit", () => queueMicrotask(() => refresh(root)));
  store.addEventListener("status", () => showProblems(root, store));
  root.addEventListener("listed", () => refresh(root));
  return redraw;
}
