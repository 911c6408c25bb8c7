// Controls for a single text, number or choice.

import { el, fill, select } from "../dom.js";
import { asList, capitalised } from "./setting.js";
import { isSame } from "./store.js";

const LONG_TEXT = 45;
let lists = 0;

/** Draws what depends on other settings, and again whenever the form finds that those have changed. */
export function live(node, read, draw) {
  let drawnFor;
  node.dataset.live = "";
  node.refresh = () => {
    const now = read();
    if (drawnFor === undefined || !isSame(now, drawnFor)) draw((drawnFor = now));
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
  const list = el("datalist", { id: `suggestions-${(lists += 1)}` });
  input.setAttribute("list", list.id);
  return live(list, () => read() ?? [], (values) => fill(list, pairsOf(values).map(([value]) => el("option", { value }))));
}

/** A decimal comma is taken, except in "1,000", which could be either. Anything else stays text, and is refused. */
function typedNumber(text) {
  const isPlain = /^-?(\d+[.,]?\d*|[.,]\d+)$/.test(text) && !/^-?[1-9]\d{0,2},\d{3}$/.test(text);
  return isPlain ? Number(text.replace(",", ".")) : text;
}

export function numberControl(setting) {
  const { default: usual } = setting.declared;
  const isField = Boolean(setting.parent.schema.properties);
  const input = el("input", { inputMode: "decimal", value: String(setting.own ?? ""), placeholder: String(usual ?? "") });
  input.oninput = () => {
    const text = input.value.trim();
    setting.set(text === "" && isField ? undefined : typedNumber(text));
  };
  return input;
}

export function isLongText(setting) {
  const isWording = ["text", "instructions", "question", "headline", "caption", "byline"].includes(setting.key) && !isColour(setting);
  return isWording || [setting.value, setting.declared.default].some((text) => text?.length > LONG_TEXT || text?.includes?.("\n"));
}

function isColour(setting) {
  return /^#[\da-f]{6}$/i.test(setting.declared.default ?? "");
}

export function textControl(setting) {
  const { values, suggested } = setting.hints;
  if (values) return choiceControl(setting, () => pairsOf(setting.hints.values ?? []));
  const value = String(setting.value ?? "");
  const rows = Math.min(Math.ceil(value.length / 95) + value.split("\n").length - 1 || 1, 12);
  const input = isLongText(setting) ? el("textarea", { value, rows, dir: "auto" }) : el("input", { value, dir: "auto" });
  input.oninput = () => setting.set(input.value === "" && setting.declared.nullable ? undefined : input.value);
  if (suggested) return el("span", { class: "joined" }, input, suggestions(input, () => setting.hints.suggested));
  if (!isColour(setting)) return input;
  const picker = el("input", { type: "color", value, "aria-label": `${setting.declared.title}, from a palette` });
  picker.oninput = () => setting.set((input.value = picker.value));
  input.addEventListener("input", () => /^#[\da-f]{6}$/i.test(input.value) && (picker.value = input.value));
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
    const blank = canBeBlank ? [[undefined, "Default"]] : [];
    const all = [...blank, ...(isKnown || (canBeBlank && value === "") ? [] : [[value, value || "Choose…"]]), ...choices];
    const at = Math.max(all.findIndex(([one]) => one === value), 0);
    // In a list it has been given a label of its own.
    const label = holder.firstChild?.ariaLabel ?? setting.declared.title;
    const control = select(all.map(([, words], index) => [index, words]), at, { "aria-label": label });
    control.onchange = () => setting.set(all[control.value][0]);
    fill(holder, control);
  });
}

export function yesNoControl(setting) {
  if (setting.declared.nullable) return choiceControl(setting, () => [[true, "Yes"], [false, "No"]]);
  const box = el("input", { type: "checkbox", checked: setting.value === true });
  box.onchange = () => setting.set(box.checked);
  return box;
}

/** Several of a few values. One that is set but no longer on offer stays, so that it can be unticked. */
export function ticksControl(setting) {
  const holder = el("div", { class: "ticks" });
  const read = () => (setting.hints.ticks ? pairsOf(setting.hints.ticks) : wordsFor(setting.child(0, setting.schema.items).schema.enum));
  return live(holder, read, (choices) => {
    const gone = asList(setting.value).filter((value) => !choices.some(([one]) => one === value));
    const boxes = [...choices, ...pairsOf(gone)].map(([value, words]) => {
      const box = el("input", { type: "checkbox", checked: asList(setting.value).includes(value) });
      box.onchange = () => setting.set([...asList(setting.value).filter((one) => one !== value), ...(box.checked ? [value] : [])]);
      return el("label", { class: "check" }, box, words);
    });
    fill(holder, boxes.length ? boxes : el("small", {}, setting.hints.none ?? "There is nothing to choose from yet."));
  });
}
