// Redrawing that leaves controls alone. One that is replaced loses the focus, and a click that has begun on it.

import { byId } from "../common/dom.js";

const filledWith = new WeakMap();

// A child for each item. Children are made anew only for items that changed.
export function showList(parent, items, makeChild) {
  const before = filledWith.get(parent) ?? [];
  const keys = items.map((item) => JSON.stringify(item));
  filledWith.set(parent, keys);
  const hadFocus = parent.contains(document.activeElement);
  while (parent.children.length > items.length) parent.lastElementChild.remove();
  items.forEach((item, index) => {
    if (index >= parent.children.length) parent.append(makeChild(item, index));
    else if (keys[index] !== before[index]) parent.children[index].replaceWith(makeChild(item, index));
  });
  if (hadFocus && !parent.contains(document.activeElement)) byId("desk").focus();
}

export function showText(field, text) {
  if (document.activeElement !== field) field.value = text;
}

export const isInField = () => document.activeElement.matches("input:not([type])");

// A field gives up its final text when it loses the focus.
export function leaveField() {
  if (isInField()) byId("desk").focus();
}
