// Making elements. Text is always set as text, never as markup.

/**
 * A property is set if the element has one of that name, and otherwise an attribute.
 * Children that are null, undefined or false are left out.
 * @returns {any}
 */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  fill(node, ...children);
  for (const [name, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (name in node && name !== "list" && name !== "form") node[name] = value;
    else node.setAttribute(name, value);
  }
  return node;
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** @returns {any} */
export function byId(id) {
  return document.getElementById(id);
}

export function button(text, onclick, properties = {}) {
  return el("button", { type: "button", onclick, ...properties }, text);
}

/** A control with its title above it and, if given, its explanation below. */
export function field(title, control, help = "") {
  return el("label", { class: "field" }, el("span", { class: "title" }, title), control, help ? el("small", {}, help) : null);
}

/** `choices` are texts, or pairs of a value and its text. */
export function select(choices, value, properties = {}) {
  const pairs = choices.map((one) => (Array.isArray(one) ? one : [one, one]));
  const options = pairs.map(([each, text]) => el("option", { value: each, selected: each === value }, text));
  return el("select", properties, options);
}

export function table(headings, rows) {
  const head = el("thead", {}, el("tr", {}, headings.map((text) => el("th", { scope: "col" }, text))));
  const body = el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell)))));
  return el("div", { class: "scrolls" }, el("table", {}, head, body));
}

/** What a part of a page shows when it has nothing yet: why, and what to do. */
export function emptyState(title, text, ...actions) {
  return el("div", { class: "empty" }, el("h2", {}, title), el("p", {}, text), el("div", { class: "row" }, actions));
}

/** `kind` is "info", "ok", "warning" or "problem". */
export function callout(kind, ...children) {
  return el("div", { class: `callout ${kind}`, role: kind === "problem" ? "alert" : null }, children);
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Whether a key belongs to what is being typed, and so is no shortcut. */
export function isTyping(event) {
  return event.target.matches?.("textarea, select, input:not([type=checkbox], [type=radio], [type=range])") ?? false;
}
