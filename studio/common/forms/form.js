// Forms made from the settings' schema, with each mistake beside its field.

import { button, el, fill, select } from "../dom.js";
import { fileControl, filesControl } from "./files.js";
import { blankOf, listControl, namesControl, orderButtons, removeButton, rowsControl, tupleControl } from "./lists.js";
import { choiceControl, isLongText, live, numberControl, numberOrTextControl, textControl, ticksControl, yesNoControl } from "./plain.js";
import { asList, capitalised, resolved } from "./setting.js";
import { isSame, isTable } from "./store.js";

// The places of the folds that are open, so that they stay so when a form is drawn anew.
const openFolds = new Set();

/** @returns {[any, boolean]} The control, and whether it needs the form's whole width. */
function controlOf(setting) {
  const { schema, declared } = setting;
  if (declared.discriminator || schema.properties) return [fieldsOf(setting), true];
  if (schema.prefixItems) return [tupleControl(setting, partOf), true];
  if (schema.type === "array") return [listOf(setting), true];
  if (schema.type === "object") return [namesControl(setting, partOf), true];
  if (schema.format === "path" && !setting.hints.isTyped) return [fileControl(setting), true];
  if (schema.choices) return isTable(setting.own) ? controlOf(setting.parent.child(setting.key, schema.choices.at(-1))) : [eitherControl(setting), false];
  if (schema.enum) return [choiceControl(setting), false];
  if (schema.type === "boolean") return [yesNoControl(setting), false];
  if (schema.type === "string") return [textControl(setting), isLongText(setting)];
  return [numberControl(setting), false];
}

function eitherControl(setting) {
  const input = numberOrTextControl(setting);
  if (setting.schema.choices.at(-1).type !== "object") return input;
  const byName = () => {
    setting.set({});
    setting.store.replace(setting.store.values);
  };
  return el("span", { class: "joined" }, input, button("By option…", byName, { class: "small" }));
}

function listOf(setting) {
  const item = resolved(setting.schema.items, setting.store.schema);
  if (item.format === "path") return filesControl(setting);
  if (item.enum || setting.hints.ticks) return ticksControl(setting);
  return item.properties || item.discriminator ? cardsControl(setting) : rowsControl(setting, partOf);
}

/** Gives a node its setting, and a place for that setting's mistakes. */
function placed(node, setting) {
  node.setting = setting;
  node.dataset.setting = "";
  node.append(el("small", { class: "mistake", role: "alert" }));
  return node;
}

/** A control with no title of its own, as in a list. */
function partOf(setting, label) {
  const [control] = controlOf(setting);
  const input = control.matches("input, textarea") ? control : control.matches(".joined") && control.querySelector("input, select");
  if (input) input.setAttribute("aria-label", label);
  return placed(el("div", { class: "part" }, control), setting);
}

function fold(setting, name, summary, ...content) {
  const key = JSON.stringify([...setting.place, name]);
  const details = el("details", { open: openFolds.has(key) }, el("summary", {}, summary), content);
  details.ontoggle = () => (details.open ? openFolds.add(key) : openFolds.delete(key));
  return details;
}

function fieldOf(setting) {
  const { title = setting.key, description = "" } = setting.declared;
  const [control, isWide] = controlOf(setting);
  const help = el("small", {}, description);
  const heading = el("span", { class: "title", title: `In the file: ${setting.key}` }, title);
  if (setting.schema.properties || setting.declared.discriminator) {
    return placed(el("div", { class: "setting wide" }, fold(setting, "", [heading, " ", help], control)), setting);
  }
  if (control.type === "checkbox") return placed(el("div", { class: "setting" }, el("label", { class: "check" }, control, heading), help), setting);
  const isSingle = control.matches("input, textarea, .joined");
  const content = isSingle ? [el("label", { class: "field" }, heading, control), help] : [heading, help, control];
  const group = isSingle ? {} : { role: "group", "aria-label": title };
  return placed(el("div", { class: `setting${isWide ? " wide" : ""}`, ...group }, content), setting);
}

function unknownField(setting) {
  const remove = () => {
    setting.set(undefined);
    setting.store.replace(setting.store.values);
  };
  const row = el("div", { class: "row" }, el("b", {}, setting.key), button("Remove it", remove, { class: "small" }));
  return placed(el("div", { class: "setting wide" }, row), setting);
}

/** With what the new kind can keep of the old one. */
export function ofKind(setting, tag, old = {}) {
  const { propertyName, mapping } = setting.declared.discriminator;
  const schema = { $ref: mapping[tag] };
  const { properties } = resolved(schema, setting.store.schema);
  const kept = Object.entries(old).filter(([key]) => key in properties);
  return { [propertyName]: tag, ...blankOf(schema, setting.store.schema), ...Object.fromEntries(kept), [propertyName]: tag };
}

function kindField(setting) {
  const { propertyName, mapping } = setting.declared.discriminator;
  const kinds = Object.keys(mapping).map((tag) => [tag, setting.hints.kinds?.[tag] ?? capitalised(tag)]);
  const control = select(setting.tag in mapping ? kinds : [[setting.tag, "Choose…"], ...kinds], setting.tag);
  // What the other kinds had comes back with them, should the user change their mind.
  control.onchange = () => {
    const place = JSON.stringify(setting.place);
    formerValues.set(place, { ...formerValues.get(place), ...setting.container });
    setting.set(ofKind(setting, control.value, formerValues.get(place)));
    setting.store.replace(setting.store.values);
  };
  const label = el("label", { class: "field" }, el("span", { class: "title" }, capitalised(propertyName)), control);
  return placed(el("div", { class: "setting" }, label), setting.child(propertyName, {}));
}
const formerValues = new Map();

/** The fields of a model, or only those of these keys. */
export function fieldsOf(setting, only = null) {
  const { properties = {} } = setting.schema;
  const { first, hidden = [] } = setting.hints;
  const tagName = setting.declared.discriminator?.propertyName;
  const keys = (only ?? Object.keys(properties)).filter((key) => key !== tagName && !hidden.includes(key));
  const unknown = setting.schema.properties ? Object.keys(setting.container).filter((key) => !(key in properties)) : [];
  const isFirst = (key) => !first || first.includes(key) || setting.child(key).isRequired || setting.child(key).own !== undefined;
  const rank = (key) => (first?.includes(key) ? first.indexOf(key) : (first?.indexOf("…") ?? 0));
  const fields = (some) => some.map((key) => fieldOf(setting.child(key)));
  const later = keys.filter((key) => !isFirst(key));
  return el(
    "div",
    { class: "fields" },
    tagName && !hidden.includes(tagName) && kindField(setting),
    unknown.map((key) => unknownField(setting.child(key, {}))),
    fields(keys.filter(isFirst).toSorted((one, other) => rank(one) - rank(other))),
    later.length > 0 && el("div", { class: "wide" }, fold(setting, "more", "More settings", el("div", { class: "fields" }, fields(later)))),
  );
}

/** A list of models, such as questions. Hints may give `summary` for each, and `adder` for new ones. */
function cardsControl(setting) {
  const list = () => asList(setting.value);
  const foldKey = (at) => JSON.stringify([...setting.place, at, ""]);
  function entry(item, change) {
    // A fold stays with its card, wherever that moves.
    function changeWithFolds(next, ...focus) {
      const open = list().filter((_, at) => openFolds.delete(foldKey(at)));
      next.forEach((one, at) => open.includes(one) && openFolds.add(foldKey(at)));
      formerValues.clear();
      change(next, ...focus);
    }
    const summary = el("span", { class: "summary" });
    live(summary, () => item.hints.summary ?? [`${item.key + 1}`], ([words, tag]) => fill(summary, el("span", { class: "clipped" }, words), tag && el("span", { class: "tag" }, tag)));
    const remove = removeButton(() => {
      const removed = item.own;
      const words = summary.firstChild.textContent;
      changeWithFolds(list().toSpliced(item.key, 1), item.key, "summary");
      setting.store.offerUndo(`Removed: ${words}`, () => {
        setting.set(list().toSpliced(item.key, 0, removed));
        return setting.store.values;
      });
    });
    const tools = el("span", { class: "tools" }, orderButtons(setting, item.key, changeWithFolds), remove);
    return placed(el("div", { class: "item-card" }, fold(item, "", summary, fieldsOf(item)), tools), item);
  }
  function adder(change) {
    const add = (value) => {
      openFolds.add(foldKey(list().length));
      change([...list(), value], list().length, "textarea");
    };
    const plain = (event) => event.detail > 1 || add(blankOf(setting.schema.items, setting.store.schema));
    return setting.hints.adder?.(add) ?? button("+ Add", plain, { class: "small" });
  }
  return listControl(setting, entry, adder);
}

const startsWith = (place, start) => start.every((step, at) => step === place[at]);

/** The innermost part of a form that holds a place. */
export function nodeAt(root, place) {
  return [...root.querySelectorAll("[data-setting]")].findLast((node) => startsWith(place, node.setting.place));
}

/** A message names settings as the file does. Here they get the titles that the form shows. */
export function inFormWords(text, schema) {
  const titles = new Map([schema, ...Object.values(schema.$defs ?? {})].flatMap((model) => Object.entries(model.properties ?? {})));
  return capitalised(text.split(" In the file,")[0].replaceAll(/(?<!['"\w/])[a-z]+(_[a-z]+)+(?!['"\w])/g, (key) => (titles.get(key)?.title ? `“${titles.get(key).title}”` : key)));
}

export function showProblems(root, store) {
  const texts = new Map();
  for (const { place, text } of store.problems) {
    const node = nodeAt(root, place);
    if (node) texts.set(node, [...(texts.get(node) ?? []), inFormWords(text, store.schema)]);
  }
  for (const node of root.querySelectorAll("[data-setting]")) {
    const text = texts.get(node)?.join(" ") ?? "";
    const mistake = node.querySelector(":scope > .mistake");
    if (mistake.textContent !== text) mistake.textContent = text;
    node.classList.toggle("holds-mistake", store.problems.some(({ place }) => startsWith(place, node.setting.place)));
    node.querySelector(":scope > :is(input, textarea), :scope > label :is(input, textarea, select)")?.setAttribute("aria-invalid", text !== "");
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

/** Keeps `root` filled by `draw`, through edits here and changes from elsewhere. Returns the function that draws it anew. */
export function keepDrawn(root, store, draw) {
  function redraw() {
    /** @type {any} */
    const focused = document.activeElement;
    const holder = root.contains(focused) && focused.closest("[data-setting]");
    const controls = (node) => [...node.querySelectorAll("input, textarea, select, button, summary")];
    const [place, index] = holder ? [holder.setting.place, controls(holder).indexOf(focused)] : [];
    const { scrollTop } = root;
    fill(root, store.values && draw());
    showProblems(root, store);
    root.scrollTop = scrollTop;
    const node = holder && nodeAt(root, place);
    const again = node && isSame(node.setting.place, place) && controls(node)[index];
    if (again) again.focus({ preventScroll: true });
    if (again && focused.selectionStart != null && again.selectionStart != null) again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
  store.addEventListener("replace", redraw);
  store.addEventListener("edit", () => queueMicrotask(() => refresh(root)));
  store.addEventListener("status", () => showProblems(root, store));
  root.addEventListener("listed", () => refresh(root));
  return redraw;
}
