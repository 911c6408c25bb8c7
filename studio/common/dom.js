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

/** @returns {any} */
export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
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

/** A handler that passes over the second click of a double click, which may hit what has moved there. */
export function firstClickOnly(handler) {
  return (event) => {
    if (event.detail <= 1) handler(event);
  };
}

/** A control with its title above it and, if given, its explanation below. */
export function field(title, control, help = "") {
  return el(
    "label",
    { class: "field" },
    el("span", { class: "title" }, title),
    control,
    help ? el("small", {}, help) : null,
  );
}

/** `choices` are texts, or pairs of a value and its text. */
export function select(choices, value, properties = {}) {
  const pairs = choices.map((one) => (Array.isArray(one) ? one : [one, one]));
  const options = pairs.map(([each, text]) => el("option", { value: each, selected: each === value }, text));
  return el("select", properties, options);
}

export function headingRow(headings) {
  const cells = headings.map((text) => el("th", { scope: "col" }, text));
  return el("tr", {}, cells);
}

export function tableRow(contents) {
  const cells = contents.map((content) => el("td", {}, content));
  return el("tr", {}, cells);
}

export function table(headings, rows) {
  const head = el("thead", {}, headingRow(headings));
  const body = el("tbody", {}, rows.map(tableRow));
  return el("div", { class: "scrolls" }, el("table", {}, head, body));
}

export function bulleted(texts, properties = {}) {
  const items = texts.map((text) => el("li", {}, text));
  return el("ul", properties, items);
}

/** The heading of a part of a page, with a line that says what it is for. */
export function titled(title, about, properties = {}) {
  return el("div", properties, el("h1", {}, title), el("p", { class: "soft" }, about));
}

/** What a part of a page shows when it has nothing yet: why, and what to do. */
export function emptyState(title, text, ...actions) {
  return el(
    "div",
    { class: "empty" },
    el("h2", {}, title),
    el("p", {}, text),
    el("div", { class: "row" }, actions),
  );
}

/** `kind` is "info", "ok", "warning" or "problem". */
export function callout(kind, ...children) {
  return el("div", { class: `callout ${kind}`, role: kind === "problem" ? "alert" : null }, children);
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A function that tells whether it is given something else than last time, for drawing only then. */
export function changeDetector() {
  let last;
  return (value) => {
    const text = JSON.stringify(value);
    const isNew = text !== last;
    last = text;
    return isNew;
  };
}
