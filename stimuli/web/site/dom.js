// Making elements. Text always goes in as text, never as markup.

const SVG = "http://www.w3.org/2000/svg";

export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];

// As in make("div#id.class", "text", child).
export function make(selector, ...children) {
  const [name, ...classes] = selector.split(".");
  const [tag, id] = name.split("#");
  const element = document.createElement(tag);
  if (id) element.id = id;
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export const image = (url) => Object.assign(make("img"), { src: url, draggable: false });

// A square drawing of one path, whose coordinates reach from 0 to `side`.
export function drawing(side, outline) {
  const svg = document.createElementNS(SVG, "svg");
  const path = document.createElementNS(SVG, "path");
  svg.setAttribute("viewBox", `0 0 ${side} ${side}`);
  path.setAttribute("d", outline);
  svg.append(path);
  return svg;
}

// For calling on every frame: setting the same text again would have the page laid out anew.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Marks an element as a layer of the scene. `during` names the state in which alone it shows.
export function region(name, element, during = "") {
  Object.assign(element.dataset, { region: name, during });
  return element;
}

// Marks an element as a layer of a stimulus of the catalogue. Regions inside it belong to that stimulus too.
// `size` is the stimulus's own, if that is not the element's.
export function stimulus(id, element, size = undefined) {
  element.dataset.stimulus = id;
  if (size) element.dataset.size = size.join("x");
  return region("", element);
}

// Marks an element of a surround, so that its place is measured.
export function part(name, element) {
  element.dataset.part = name;
  return element;
}

export function sized(element, pixels) {
  for (const [name, value] of Object.entries(pixels)) element.style.setProperty(name, `${value}px`);
  return element;
}

// The window's size as a share of the study's screen. It is 1 except in a rehearsal or on a Retina screen.
export const screenFit = () => Number($("#screen")?.dataset.fit ?? 1);

// An element's rectangle on the study's screen, in CSS pixels, even where the window is of another size.
export function box(element) {
  const fit = screenFit();
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x / fit, y: y / fit, width: width / fit, height: height / fit };
}
