// Forms made from the settings' schema.

import { button, capitalised, el, fill, firstClickOnly, select } from "../dom.js";
import { fileControl, filesControl } from "./files.js";
import {
  blankOf,
  listControl,
  namesControl,
  orderButtons,
  removeButton,
  rowsControl,
  tupleControl,
} from "./lists.js";
import {
  choiceControl,
  isLongText,
  live,
  numberControl,
  numberOrTextControl,
  textControl,
  ticksControl,
  yesNoControl,
} from "./plain.js";
import { asList, resolved } from "./setting.js";
import { isTable } from "./store.js";

// The places of the folds that are open, so that they stay so when a form is drawn anew.
const openFolds = new Set();
// By place: what a setting held while it was of other kinds.
const formerValues = new Map();

/** @returns {[any, boolean]} The control, and whether it needs the form's whole width. */
function controlOf(setting) {
  const { schema, declared } = setting;
  if (declared.discriminator || schema.properties) return [fieldsOf(setting), true];
  if (schema.prefixItems) return [tupleControl(setting, partOf), true];
  if (schema.type === "array") return [listOf(setting), true];
  if (schema.type === "object") return [namesControl(setting, partOf), true];
  if (schema.format === "path" && !setting.hints.isTyped) return [fileControl(setting), true];
  if (schema.choices && isTable(setting.own)) {
    return controlOf(setting.parent.child(setting.key, schema.choices.at(-1)));
  }
  if (schema.choices) return [eitherControl(setting), false];
  if (schema.enum) return [choiceControl(setting), false];
  if (schema.type === "boolean") return [yesNoControl(setting), false];
  if (schema.type === "string") return [textControl(setting), isLongText(setting)];
  return [numberControl(setting), false];
}

function eitherControl(setting) {
  const input = numberOrTextControl(setting);
  if (setting.schema.choices.at(-1).type !== "object") return input;
  const byName = () => setting.setAndRedraw({});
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
  if (control.matches("input, textarea")) control.setAttribute("aria-label", label);
  else if (control.matches(".joined")) {
    control.querySelector("input, select")?.setAttribute("aria-label", label);
  }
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
    return placed(
      el("div", { class: "setting wide" }, fold(setting, "", [heading, " ", help], control)),
      setting,
    );
  }
  if (control.type === "checkbox") {
    return placed(
      el("div", { class: "setting" }, el("label", { class: "check" }, control, heading), help),
      setting,
    );
  }
  const classes = isWide ? "setting wide" : "setting";
  if (control.matches("input, textarea, .joined")) {
    const label = el("label", { class: "field" }, heading, control);
    return placed(el("div", { class: classes }, label, help), setting);
  }
  const group = el("div", { class: classes, role: "group", "aria-label": title }, heading, help, control);
  return placed(group, setting);
}

function unknownField(setting) {
  const remove = () => setting.setAndRedraw(undefined);
  const row = el(
    "div",
    { class: "row" },
    el("b", {}, setting.key),
    button("Remove it", remove, { class: "small" }),
  );
  return placed(el("div", { class: "setting wide" }, row), setting);
}

/** With what the new kind can keep of the old one. */
export function ofKind(setting, tag, old = {}) {
  const { propertyName, mapping } = setting.declared.discriminator;
  const schema = { $ref: mapping[tag] };
  const { properties } = resolved(schema, setting.store.schema);
  const kept = Object.entries(old).filter(([key]) => key in properties);
  // The kind comes first in the file, and no old one may take its place.
  return {
    [propertyName]: tag,
    ...blankOf(schema, setting.store.schema),
    ...Object.fromEntries(kept),
    [propertyName]: tag,
  };
}

function kindField(setting) {
  const { propertyName, mapping } = setting.declared.discriminator;
  const kinds = Object.keys(mapping).map((tag) => [tag, setting.hints.kinds?.[tag] ?? capitalised(tag)]);
  const control = select(setting.tag in mapping ? kinds : [[setting.tag, "Choose…"], ...kinds], setting.tag);
  // What the other kinds had comes back with them, should the user change their mind.
  control.onchange = () => {
    const place = JSON.stringify(setting.place);
    formerValues.set(place, { ...formerValues.get(place), ...setting.container });
    setting.setAndRedraw(ofKind(setting, control.value, formerValues.get(place)));
  };
  const label = el(
    "label",
    { class: "field" },
    el("span", { class: "title" }, capitalised(propertyName)),
    control,
  );
  return placed(el("div", { class: "setting" }, label), setting.child(propertyName, {}));
}

/** The fields of a model, or only those of these keys. */
export function fieldsOf(setting, only = null) {
  const { properties = {} } = setting.schema;
  const { first, hidden = [] } = setting.hints;
  const tagName = setting.declared.discriminator?.propertyName;
  const keys = (only ?? Object.keys(properties)).filter((key) => key !== tagName && !hidden.includes(key));
  const unknown = setting.schema.properties
    ? Object.keys(setting.container).filter((key) => !(key in properties))
    : [];
  function isFirst(key) {
    const child = setting.child(key);
    return !first || first.includes(key) || child.isRequired || child.own !== undefined;
  }
  function rank(key) {
    if (!first) return 0;
    return first.indexOf(first.includes(key) ? key : "…");
  }
  const fields = (some) => some.map((key) => fieldOf(setting.child(key)));
  const early = keys.filter(isFirst).toSorted((one, other) => rank(one) - rank(other));
  const later = keys.filter((key) => !isFirst(key));
  const more = () => fold(setting, "more", "More settings", el("div", { class: "fields" }, fields(later)));
  return el(
    "div",
    { class: "fields" },
    tagName && !hidden.includes(tagName) && kindField(setting),
    unknown.map((key) => unknownField(setting.child(key, {}))),
    fields(early),
    later.length > 0 && el("div", { class: "wide" }, more()),
  );
}

/** A list of models, such as questions. Hints may give `summary` for each, and `adder` for new ones. */
function cardsControl(setting) {
  const list = () => asList(setting.value);
  const foldKey = (at) => JSON.stringify([...setting.place, at, ""]);
  function entry(item, change) {
    // A fold stays with its card, wherever that moves.
    function changeWithFolds(next, ...focus) {
      const open = list().filter((_, at) => openFolds.has(foldKey(at)));
      for (const at of list().keys()) openFolds.delete(foldKey(at));
      for (const [at, one] of next.entries()) {
        if (open.includes(one)) openFolds.add(foldKey(at));
      }
      formerValues.clear();
      change(next, ...focus);
    }
    const summary = el("span", { class: "summary" });
    function drawSummary([words, tag]) {
      fill(summary, el("span", { class: "clipped" }, words), tag && el("span", { class: "tag" }, tag));
    }
    live(summary, () => item.hints.summary ?? [`${item.key + 1}`], drawSummary);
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
    const plain = firstClickOnly(() => add(blankOf(setting.schema.items, setting.store.schema)));
    return setting.hints.adder?.(add) ?? button("+ Add", plain, { class: "small" });
  }
  return listControl(setting, entry, adder);
}
