// Controls for lists and for tables of names. Each takes the function that makes its parts' controls.

import { button, el, fill, firstClickOnly } from "../dom.js";
import { suggestions } from "./plain.js";
import { asList, resolved } from "./setting.js";

/** What a new entry starts as. */
export function blankOf(schema, root) {
  const {
    type,
    prefixItems,
    minItems = 0,
    items,
    properties,
    required = [],
    enum: choices,
    choices: kinds,
  } = resolved(schema, root);
  if (prefixItems) return prefixItems.map(() => "");
  if (type === "array") return Array.from({ length: minItems }, () => blankOf(items, root));
  if (properties) return Object.fromEntries(required.map((key) => [key, blankOf(properties[key], root)]));
  if (kinds) return "";
  return type === "object" ? {} : (choices?.[0] ?? "");
}

export function moved(list, from, to) {
  return list.toSpliced(from, 1).toSpliced(to, 0, list[from]);
}

export function iconButton(sign, label, onclick, disabled = false) {
  return button(sign, onclick, { class: "plain small", "aria-label": label, title: label, disabled });
}

/** `change` gets the new list, and the place and the control that should then have the focus. */
export function orderButtons(setting, at, change) {
  const list = () => asList(setting.value);
  const move = (to, label) => () => change(moved(list(), at, to), to, `[aria-label="${label}"]:enabled`);
  return [
    iconButton("↑", "Move up", move(at - 1, "Move up"), at === 0),
    iconButton("↓", "Move down", move(at + 1, "Move down"), at === list().length - 1),
  ];
}

export function removeButton(remove) {
  return iconButton("×", "Remove", firstClickOnly(remove));
}

/** The frame of any list: it draws `entry` for each item, and again after the list itself has changed. */
export function listControl(setting, entry, adder) {
  const holder = el("div", { class: "entries" });
  function change(list, focusAt = -1, selector = "input, textarea, select") {
    setting.set(list);
    draw();
    const focused = holder.children[Math.min(focusAt, list.length - 1)] ?? holder.lastChild;
    (focused.querySelector(selector) ?? focused.querySelector("input, select, button:enabled"))?.focus();
  }
  function draw() {
    const entries = asList(setting.value).map((_, at) =>
      entry(setting.child(at, setting.schema.items), change),
    );
    fill(holder, entries, el("div", { class: "row" }, adder(change)));
  }
  draw();
  return holder;
}

export function rowsControl(setting, partOf) {
  const list = () => asList(setting.value);
  const blank = () => blankOf(setting.schema.items, setting.store.schema);
  function entry(item, change) {
    const part = partOf(item, `${setting.declared.title ?? setting.key} ${item.key + 1}`);
    const input = part.querySelector(":scope > input");
    input?.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) {
        event.preventDefault();
        const next = item.key + 1;
        const isNextBlank = list()[next] === "";
        change(isNextBlank ? list() : list().toSpliced(next, 0, blank()), next);
      }
    });
    // A column from a spreadsheet becomes one entry a line.
    input?.addEventListener("paste", (event) => {
      const lines = event.clipboardData
        .getData("text")
        .split(/\r?\n/)
        .filter((line) => line.trim());
      if (lines.length < 2 || item.schema.type !== "string") return;
      event.preventDefault();
      const after = list()
        .slice(item.key + 1)
        .filter((one) => one !== "");
      const before = list().slice(0, input.value ? item.key + 1 : item.key);
      change([...before, ...lines, ...after], item.key);
    });
    const remove = removeButton(() => change(list().toSpliced(item.key, 1), item.key));
    return el(
      "div",
      { class: "entry" },
      part,
      list().length > 1 && orderButtons(setting, item.key, change),
      remove,
    );
  }
  function adder(change) {
    const add = firstClickOnly(() => change([...list(), blank()], list().length));
    return button("+ Add", add, { class: "small" });
  }
  return listControl(setting, entry, adder);
}

export function tupleControl(setting, partOf) {
  const parts = setting.schema.prefixItems.map((schema, at) =>
    partOf(setting.child(at, schema), `${setting.declared.title} ${at + 1}`),
  );
  const holder = el("div", { class: "tuple" }, parts);
  // One that may be absent is whole as soon as a part is typed, and absent again when all are empty.
  function makeWhole() {
    if (setting.value === undefined) setting.set(blankOf(setting.declared, setting.store.schema));
  }
  function dropIfEmpty() {
    if (setting.declared.nullable && setting.value.every((one) => one === "")) setting.set(undefined);
  }
  holder.addEventListener("input", makeWhole, { capture: true });
  holder.addEventListener("input", dropIfEmpty);
  return holder;
}

/** Names of the user's own, each with a value. */
export function namesControl(setting, partOf) {
  const holder = el("div", { class: "entries" });
  const valueSchema = setting.schema.additionalProperties;
  const entries = () => Object.entries(setting.container);

  function entry(key) {
    const item = setting.child(key, valueSchema);
    const noun = setting.hints.noun ?? "Name";
    const name = el("input", {
      value: key,
      class: "name",
      placeholder: noun,
      "aria-label": noun,
      dir: "auto",
    });
    name.oninput = () => {
      const isTaken = name.value !== item.key && Object.hasOwn(setting.container, name.value);
      name.setCustomValidity(isTaken ? "That name is there already." : "");
      if (isTaken) return name.reportValidity();
      const renamed = entries().map(([one, value]) => [one === item.key ? name.value : one, value]);
      item.key = name.value;
      setting.set(Object.fromEntries(renamed));
    };
    name.onblur = () => (name.value = item.key);
    const remove = removeButton(() => {
      const removedKey = item.key;
      const removed = item.own;
      setting.set(Object.fromEntries(entries().filter(([one]) => one !== removedKey)));
      draw();
      holder.lastChild.firstChild.focus();
      if (!removedKey) return;
      setting.store.offerUndo(`Removed: ${removedKey}`, () => {
        setting.set({ ...setting.container, [removedKey]: removed });
        return setting.store.values;
      });
    });
    // An ad's button stands beside those of its versions.
    remove.textContent = setting.hints.noun ? `Remove ${noun.toLowerCase()}` : "Remove";
    remove.ariaLabel = remove.textContent;
    return el(
      "div",
      { class: "entry named" },
      name,
      suggestions(name, () => setting.hints.keys),
      partOf(item, key),
      remove,
    );
  }

  function add() {
    const { keys = [], blank = blankOf(valueSchema, setting.store.schema) } = setting.hints;
    const key = keys.find((one) => !Object.hasOwn(setting.container, one)) ?? "";
    if (!Object.hasOwn(setting.container, key)) setting.set({ ...setting.container, [key]: blank });
    draw();
    [...holder.querySelectorAll(":scope > .entry > .name")].find((input) => input.value === key)?.focus();
  }

  function draw() {
    const { noun } = setting.hints;
    const words = noun ? `+ Add ${noun.toLowerCase()}` : "+ Add";
    fill(
      holder,
      setting.hints.note?.(),
      Object.keys(setting.container).map(entry),
      el("div", { class: "row" }, button(words, firstClickOnly(add), { class: "small" })),
    );
  }
  draw();
  return holder;
}
