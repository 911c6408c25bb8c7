// The clips of one viewer, in their groups.

import { button, byId, capitalised, el, fill } from "../common/dom.js";

// A longer list opens only the group that is watched, and can be searched.
const SHORT_LIST = 14;
const list = byId("clips");
const find = byId("find");
let isLong = false;

function filter() {
  const words = find.hidden ? [] : find.value.toLowerCase().split(" ").filter(Boolean);
  for (const group of list.querySelectorAll("details")) {
    const items = [...group.querySelectorAll("button")];
    for (const item of items) {
      const text = `${group.firstChild.textContent} ${item.textContent} ${item.value}`.toLowerCase();
      item.hidden = !words.every((word) => text.includes(word));
    }
    group.hidden = items.every((item) => item.hidden);
    group.open = words.length > 0 || !isLong || items.some((item) => item.ariaCurrent);
  }
  list.lastChild.hidden = !words.length || Boolean(list.querySelector("details:not([hidden])"));
}

export function listClips(entries, pick) {
  const focused = list.contains(document.activeElement) && document.activeElement.getAttribute("value");
  const groups = [...new Set(entries.map((entry) => entry.group))].map((group) => {
    const own = entries.filter((entry) => entry.group === group);
    const items = own.map((entry) =>
      button(entry.title, () => pick(entry), { class: "item", value: entry.name, title: entry.name }),
    );
    return el("details", {}, el("summary", {}, capitalised(group)), items);
  });
  isLong = entries.length > SHORT_LIST;
  find.hidden = !isLong;
  fill(list, groups, el("p", { class: "soft" }, "No clip has these words."));
  filter();
  if (focused) reveal(focused)?.focus();
}

function reveal(name) {
  const item = [...list.querySelectorAll("button")].find((one) => one.value === name);
  if (item) item.parentElement.open = true;
  return item;
}

export function markClip(name) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const item = reveal(name);
  item?.setAttribute("aria-current", "true");
  item?.scrollIntoView({ block: "nearest" });
}

/** Another viewer's clip of the same thing. `page2` is another page for each person, so names come last. */
export function counterpart(entries, wanted) {
  const inPart = entries.filter((entry) => String(entry.part) === String(wanted.part));
  const inBlock = entries.filter((entry) => entry.part?.[0] === wanted.part?.[0]);
  const sharesStimulus = (entry) => entry.stimuli.some((one) => wanted.stimuli.includes(one));
  const isSame = (entry) => entry.name === wanted.name && String(entry.stimuli) === String(wanted.stimuli);
  return (
    entries.find(isSame) ??
    inPart.find(sharesStimulus) ??
    inPart.find((entry) => entry.topic && entry.topic === wanted.topic) ??
    inBlock.find(sharesStimulus)
  );
}

find.oninput = filter;
