// Controls for a single text, number or choice.

import { capitalised, el, fill, select } from "../dom.js";
import { clamp, typedNumber } from "../numbers.js";
import { asList } from "./setting.js";
import { isSame } from "./store.js";

const LONG_TEXT = 45;
const LETTERS_IN_ROW = 95;
const MOST_ROWS = 12;
const WORDINGS = ["text", "instructions", "question", "headline", "caption", "byline"];
const COLOUR = /^#[\da-f]{6}$/i;
let lists = 0;

/** Draws what depends on other settings, and again whenever the form finds that those have changed. */
export function live(node, read, draw) {
  let drawnFor;
  node.dataset.live = "";
  node.refresh = () => {
    const now = read();
    if (drawnFor !== undefined && isSame(now, drawnFor)) return;
    drawnFor = now;
    draw(now);
  };
  node.refresh();
  return node;
}

/** Choices as pairs of a value and its words, from a list of values or a table of their words. */
export function pairsOf(choices) {
  return Array.isArray(choices) ? choices.map((one) => [one, String(one)]) : Object.entries(choices);
}

function wordsFor(values) {
  return values.map((one) => [one, capitalised(String(one).replaceAll("_", " "))]);
}

export function suggestions(input, read) {
  lists += 1;
  const list = el("datalist", { id: `suggestions-${lists}` });
  input.setAttribute("list", list.id);
  function draw(values) {
    const options = pairsOf(values).map(([value]) => el("option", { value }));
    fill(list, options);
  }
  return live(list, () => read() ?? [], draw);
}

export function numberControl(setting) {
  const { default: usual } = setting.declared;
  const isField = Boolean(setting.parent.schema.properties);
  const input = el("input", {
    inputMode: "decimal",
    value: String(setting.own ?? ""),
    placeholder: String(usual ?? ""),
  });
  input.oninput = () => {
    const text = input.value.trim();
    setting.set(text === "" && isField ? undefined : typedNumber(text));
  };
  return input;
}

export function isLongText(setting) {
  if (WORDINGS.includes(setting.key) && !isColour(setting)) return true;
  const isLong = (text) => text?.length > LONG_TEXT || text?.includes?.("\n");
  return isLong(setting.value) || isLong(setting.declared.default);
}

function isColour(setting) {
  return COLOUR.test(setting.declared.default ?? "");
}

export function textControl(setting) {
  const { values, suggested } = setting.hints;
  if (values) return choiceControl(setting, () => pairsOf(setting.hints.values ?? []));
  const value = String(setting.value ?? "");
  const breaks = value.split("\n").length - 1;
  const rows = clamp(Math.ceil(value.length / LETTERS_IN_ROW) + breaks, 1, MOST_ROWS);
  const input = isLongText(setting)
    ? el("textarea", { value, rows, dir: "auto" })
    : el("input", { value, dir: "auto" });
  input.oninput = () =>
    setting.set(input.value === "" && setting.declared.nullable ? undefined : input.value);
  if (suggested) {
    return el(
      "span",
      { class: "joined" },
      input,
      suggestions(input, () => setting.hints.suggested),
    );
  }
  if (!isColour(setting)) return input;
  const picker = el("input", {
    type: "color",
    value,
    "aria-label": `${setting.declared.title}, from a palette`,
  });
  picker.oninput = () => {
    input.value = picker.value;
    setting.set(picker.value);
  };
  input.addEventListener("input", () => {
    if (COLOUR.test(input.value)) picker.value = input.value;
  });
  return el("span", { class: "joined" }, input, picker);
}

/** A number or a name, as a channel is. */
export function numberOrTextControl(setting) {
  const input = el("input", { value: String(setting.own ?? "") });
  input.oninput = () => setting.set(input.value === "" ? undefined : typedNumber(input.value));
  return input;
}

export function choiceControl(setting, read = () => wordsFor(setting.schema.enum)) {
  const holder = el("span", { class: "joined" });
  return live(holder, read, (choices) => {
    const value = setting.value ?? "";
    const canBeBlank = setting.declared.nullable || setting.declared.default === "";
    const isKnown = choices.some(([one]) => one === value);
    const all = [...choices];
    // A value that is not on offer stays, until another is chosen.
    if (!isKnown && !(canBeBlank && value === "")) all.unshift([value, value || "Choose…"]);
    if (canBeBlank) all.unshift([undefined, "Default"]);
    const at = Math.max(
      all.findIndex(([one]) => one === value),
      0,
    );
    // In a list it has been given a label of its own.
    const label = holder.firstChild?.ariaLabel ?? setting.declared.title;
    const control = select(
      all.map(([, words], index) => [index, words]),
      at,
      { "aria-label": label },
    );
    control.onchange = () => setting.set(all[control.value][0]);
    fill(holder, control);
  });
}

export function yesNoControl(setting) {
  if (setting.declared.nullable) {
    return choiceControl(setting, () => [
      [true, "Yes"],
      [false, "No"],
    ]);
  }
  const box = el("input", { type: "checkbox", checked: setting.value === true });
  box.onchange = () => setting.set(box.checked);
  return box;
}

/** Several of a few values. One that is set but no longer on offer stays, so that it can be unticked. */
export function ticksControl(setting) {
  const holder = el("div", { class: "ticks" });
  function read() {
    if (setting.hints.ticks) return pairsOf(setting.hints.ticks);
    return wordsFor(setting.child(0, setting.schema.items).schema.enum);
  }
  return live(holder, read, (choices) => {
    const gone = asList(setting.value).filter((value) => !choices.some(([one]) => one === value));
    const boxes = [...choices, ...pairsOf(gone)].map(([value, words]) => {
      const box = el("input", { type: "checkbox", checked: asList(setting.value).includes(value) });
      box.onchange = () => {
        const others = asList(setting.value).filter((one) => one !== value);
        setting.set(box.checked ? [...others, value] : others);
      };
      return el("label", { class: "check" }, box, words);
    });
    fill(
      holder,
      boxes.length ? boxes : el("small", {}, setting.hints.none ?? "There is nothing to choose from yet."),
    );
  });
}
