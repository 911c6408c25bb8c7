// Making elements. Text always goes in as text, never as markup.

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

// Marks an element as a layer of the scene. `during` names the state in which alone it shows.
export function region(name, element, during = "") {
  Object.assign(element.dataset, { region: name, during });
  return element;
}

// Marks an element as a layer of a stimulus of the catalogue. Regions inside it belong to that stimulus too.
// `size` is the stimulus's own, if that is not the element's.
export function stimulus(id, element, size = undefined) {
  Object.assign(element.dataset, { stimulus: id }, size && { size: size.join("x") });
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

// An element's rectangle on the study's screen, in CSS pixels, even where the window is of another size.
export function box(element) {
  const fit = Number($("#screen")?.dataset.fit ?? 1);
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x / fit, y: y / fit, width: width / fit, height: height / fit };
}
