// The regions of the stimulus as a list, and copies of those of its other versions.

import { button, el, firstClickOnly } from "../common/dom.js";
import { otherVersions } from "./ad_panel.js";
import { OUTLINE } from "./ads.js";
import { showList, showText } from "./controls.js";
import { area, bounds, outline } from "./geometry.js";
import { select } from "./gestures.js";
import { placeAt, shownStretches } from "./keyframes.js";
import { isSame } from "./merge.js";
import {
  $,
  change,
  colourOf,
  ELEMENTS,
  frameAt,
  isOfSlots,
  labelOf,
  marking,
  markingOf,
  now,
  onChange,
  onTyping,
  refuse,
  state,
  stimulus,
} from "./state.js";
import { goToFrame } from "./timeline.js";

export const regionName = (typed) =>
  ELEMENTS.find((element) => element === typed.trim().toLowerCase()) ?? typed.trim();

// Why a region cannot have this name, if it cannot.
export function nameProblem(typed) {
  const name = typed.trim();
  if (!name) return "A region needs a name.";
  if (name.toLowerCase() === "whole") {
    return "'whole' stands for the entire page or video. Choose another name.";
  }
  return name === OUTLINE ? `'${OUTLINE}' stands for an ad on part of a page. Choose another name.` : "";
}

// Of the other slots of a saved page, in lower case.
export function slotNames(butIndex = -1) {
  const drawn = marking()
    .regions.filter((_, index) => index !== butIndex)
    .map(({ name }) => name);
  return new Set([...stimulus().listedSlots, ...drawn].map((name) => name.toLowerCase()));
}

function notYetDrawn(regions) {
  const shapeOf = ({ points, keyframes }) => [points, keyframes];
  return regions.filter(
    (region) => !marking().regions.some((other) => isSame(shapeOf(region), shapeOf(other))),
  );
}

function copyRegions(sourceId) {
  const from = markingOf(sourceId);
  change((next) => {
    next.regions.push(...structuredClone(notYetDrawn(from.regions)));
    // Where the other version's ads are parts of its page, this page is no ad as a whole either.
    if (!from.ad && from.regions.some((region) => region.ad)) next.ad = "";
  });
}

function versionsToCopy() {
  const one = stimulus();
  const isAlike = (other) =>
    other.placeInVersion === one.placeInVersion && (other.role === "video") === (one.role === "video");
  return otherVersions(one).filter(
    (other) => isAlike(other) && notYetDrawn(markingOf(other.id).regions).length,
  );
}

export const remove = (index) => change((next) => next.regions.splice(index, 1), { selected: -1 });

export function sizeOf(region) {
  if (region.keyframes.length) {
    const shown = shownStretches(region);
    if (!shown.length) return "hidden";
    const start = shown[0][0];
    const end = shown.at(-1)[1];
    return end === Infinity ? `from ${start.toFixed(1)} s` : `${start.toFixed(1)}–${end.toFixed(1)} s`;
  }
  const share = area(outline(region.shape, region.points));
  if (isOfSlots()) {
    const [low, high] = bounds(region.points);
    const sidesPx = stimulus().sizePx.map((side, axis) => Math.round(side * (high[axis] - low[axis])));
    return sidesPx.join(" × ");
  }
  return stimulus().areaIn2
    ? `${(share * stimulus().areaIn2).toFixed(1)} in²`
    : `${(100 * share).toFixed(1)}%`;
}

function nameField(index) {
  const field = el("input", { "aria-label": "Name of the region", list: "names", autocomplete: "off" });
  onTyping(field, (typed, isFinal) => {
    const isTaken = isOfSlots() && slotNames(index).has(typed.toLowerCase());
    const problem = isTaken ? `Another slot is called '${typed}'. Choose another name.` : nameProblem(typed);
    if (!problem) change((next) => Object.assign(next.regions[index], { name: regionName(typed) }));
    else if (isFinal) refuse(problem);
  });
  return field;
}

function bringIntoView(region) {
  const [first] = shownStretches(region);
  if (first && !placeAt(region, now()).visible) goToFrame(frameAt(first[0]));
}

// A row stands for a place in the list, and outlives any change to the region that is there.
function row(isOutline, index) {
  const name = isOutline ? button("", null, { class: "plain small name" }) : nameField(index);
  // A double click must not delete the region that moves up into the row, too.
  const bin = button(
    "×",
    firstClickOnly(() => remove(index)),
    { class: "plain small", title: "Delete" },
  );
  const item = el(
    "li",
    {},
    name,
    el("span", { class: "soft", onclick: () => bringIntoView(marking().regions[index]) }),
    bin,
  );
  for (const type of ["click", "focusin"]) {
    item.addEventListener(type, ({ target }) => {
      if (target !== bin) select(index);
    });
  }
  return item;
}

function draw() {
  const { name, pageNumber } = stimulus();
  const { regions } = marking();
  $("heading").textContent = pageNumber ? `Page ${pageNumber} (${name})` : name;
  $("regions-title").textContent = isOfSlots() ? "Slots for ads" : "Regions";
  const copies = versionsToCopy().map(({ id, version }) => ({ id, version }));
  showList($("copies"), copies, ({ id, version }) =>
    button(`Copy from version ${version}`, () => copyRegions(id), { class: "small" }),
  );
  showList(
    $("regions"),
    regions.map((region) => Boolean(region.ad)),
    row,
  );
  regions.forEach((region, index) => {
    const item = $("regions").children[index];
    const [label, size, bin] = item.children;
    item.className = `${colourOf(region.name)} ${index === state.selected ? "selected" : ""}`;
    if (region.ad) label.textContent = labelOf(region);
    else showText(label, region.name);
    size.textContent = sizeOf(region);
    bin.ariaLabel = `Delete ${labelOf(region)}`;
  });
  // What is being typed is not offered back as a choice.
  if (document.activeElement.matches("[list]")) return;
  const used = [...state.markings.values()].flatMap((one) =>
    one.regions.filter(({ ad }) => !ad).map((region) => region.name),
  );
  showList($("names"), [...new Set([...ELEMENTS, ...used])], (value) => el("option", { value }));
}

export const startPanel = () => onChange(draw);
