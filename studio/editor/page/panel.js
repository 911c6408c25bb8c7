// The lower part of the side panel: proposals, regions from other versions, and the list of regions.

import { adKey, brandOf, headlineOf, otherVersions, setText, startAdPanel } from "./ad_panel.js";
import { OUTLINE } from "./ads.js";
import { area, contains, middle, outline, placeAt } from "./geometry.js";
import { $, ELEMENTS, change, colourOf, labelOf, make, marking, markingOf, now, onChange, report, request, selected, state, stimulus, update } from "./state.js";

let listed = "";

// A region's name as it is stored, or "" if it cannot have that one.
export function regionName(typed) {
  const name = typed.trim();
  if (name.toLowerCase() === "whole") {
    report("'whole' stands for the entire page or video. Choose another name.", true);
    return "";
  }
  if (name === OUTLINE) {
    report(`'${OUTLINE}' stands for an ad on part of a page. Choose another name.`, true);
    return "";
  }
  return ELEMENTS.find((element) => element === name.toLowerCase()) ?? name;
}

function notYetDrawn(regions) {
  const shapeOf = ({ points, keyframes }) => JSON.stringify([points, keyframes]);
  const have = new Set(marking().regions.map(shapeOf));
  return regions.filter((region) => !have.has(shapeOf(region)));
}

// For the selected outline, or else for the page.
export async function propose() {
  const { index } = state;
  if (!stimulus().isPdf) return;
  const ring = selected()?.ad && outline("rectangle", selected().points);
  try {
    const proposed = await request(`proposals/${index}?brand=${encodeURIComponent(brandOf(stimulus(), adKey()))}`);
    if (index !== state.index) return;
    const regions = notYetDrawn(proposed.regions).filter(({ points }) => !ring || contains(ring, middle(points)));
    update({ proposed: { regions, headline: ring ? "" : proposed.headline }, selected: ring ? state.selected : -1 });
  } catch (error) {
    report(error.message, true);
  }
}

export function accept() {
  if (!state.proposed) return;
  const { regions, headline } = state.proposed;
  const takesHeadline = headline && marking().ad && !selected()?.ad && !headlineOf(stimulus(), marking().ad);
  const add = (next, marks) => {
    next.regions.push(...regions);
    if (takesHeadline) setText("headline", headline, next, marks);
  };
  change(add, { proposed: null });
}

function copyRegions(source) {
  const from = markingOf(source.id);
  const add = (next) => {
    next.regions.push(...structuredClone(notYetDrawn(from.regions)));
    // Where the other version's ads are parts of its page, this page is no ad as a whole either.
    if (!from.ad && from.regions.some((region) => region.ad)) next.ad = "";
  };
  change(add, { proposed: null });
}

function copyButtons() {
  const one = stimulus();
  const isAlike = (other) => other.placeInVersion === one.placeInVersion && (other.role === "video") === (one.role === "video");
  return otherVersions(one)
    .filter((other) => isAlike(other) && notYetDrawn(markingOf(other.id).regions).length)
    .map((other) => make("button", { onclick: () => copyRegions(other) }, `Copy from version ${other.version}`));
}

export const remove = (index) => change((next) => next.regions.splice(index, 1), { selected: -1 });

function sizeOf(region) {
  if (region.keyframes.length) return `from ${region.keyframes[0].time_s.toFixed(1)} s`;
  const share = area(outline(region.shape, placeAt(region, now()).points));
  return stimulus().areaIn2 ? `${(share * stimulus().areaIn2).toFixed(1)} in²` : `${(100 * share).toFixed(1)}%`;
}

function nameField(region, index) {
  if (region.ad) return make("strong", {}, labelOf(region));
  const name = make("input", { value: region.name, ariaLabel: "Name of the region" });
  name.setAttribute("list", "names");
  name.onchange = () => {
    name.value = regionName(name.value) || region.name;
    change((next) => Object.assign(next.regions[index], { name: name.value }));
  };
  return name;
}

function regionRow(region, index) {
  const name = nameField(region, index);
  const bin = make("button", { ariaLabel: `Delete ${labelOf(region)}`, onclick: () => remove(index) }, "×");
  const onclick = ({ target }) => target === bin || update({ selected: index });
  return make("li", { className: colourOf(region.name), onclick }, name, make("span", {}, sizeOf(region)), bin);
}

function draw() {
  const { id, name, pageNumber, isPdf } = stimulus();
  const { regions } = marking();
  $("heading").textContent = pageNumber ? `Page ${pageNumber} (${name})` : name;
  $("propose").hidden = !isPdf || Boolean(state.proposed?.regions.length);
  $("proposed").hidden = !state.proposed?.regions.length;

  // Rebuilding the list would take the focus from a name that is being typed.
  if (listed !== (listed = JSON.stringify([id, regions, regions.map(labelOf)]))) {
    $("copies").replaceChildren(...copyButtons());
    $("regions").replaceChildren(...regions.map(regionRow));
    const used = [...state.markings.values()].flatMap((one) => one.regions.filter(({ ad }) => !ad).map((region) => region.name));
    $("names").replaceChildren(...[...new Set([...ELEMENTS, ...used])].map((value) => make("option", { value })));
  }
  [...$("regions").children].forEach((row, index) => row.classList.toggle("selected", index === state.selected));
}

export function startPanel() {
  startAdPanel(() => {
    if (selected()?.ad || (marking().ad && !marking().regions.length)) propose();
  });
  $("propose").addEventListener("click", propose);
  $("accept").addEventListener("click", accept);
  $("discard").addEventListener("click", () => update({ proposed: null }));
  onChange(draw);
}
