// The side panel: whether a page is an ad and whose, proposals, and the list of regions.

import { area, outline, placeAt } from "./geometry.js";
import { $, ELEMENTS, change, colourOf, make, marking, markingOf, now, onChange, report, request, state, stimulus, update } from "./state.js";

let listed = "";

const otherPages = () => state.stimuli.filter((one) => one !== stimulus());

// A region's name as it is stored, or "" if it cannot have that one.
export function regionName(typed) {
  const name = typed.trim();
  if (name.toLowerCase() === "whole") {
    report("'whole' stands for the entire page or video. Choose another name.", true);
    return "";
  }
  return ELEMENTS.find((element) => element === name.toLowerCase()) ?? name;
}

// Pages with the same ad name are one ad, so a brand's second ad must not get the first one's.
function freeName(brand) {
  const taken = new Set(otherPages().flatMap((one) => [one.id, markingOf(one.id).ad]));
  let name = brand || stimulus().id;
  for (let number = 2; taken.has(name); number += 1) name = `${brand || stimulus().id} ${number}`;
  return name;
}

function setBrand(next) {
  const brand = $("brand").value.trim();
  const shared = otherPages().some((one) => markingOf(one.id).ad === next.ad);
  const named = ![next.ad, next.ad.replace(/ \d+$/, "")].some((name) => [stimulus().id, next.brand].includes(name));
  if (stimulus().role === "page" && !shared && !named) next.ad = freeName(brand);
  next.brand = brand;
}

export function toggleAd() {
  if (stimulus().role !== "page") return;
  change((next) => Object.assign(next, next.ad ? { ad: "", brand: "", headline: "" } : { ad: freeName("") }));
  if (marking().ad) $("brand").focus();
}

export async function propose() {
  const { index } = state;
  if (!stimulus().isPdf) return;
  try {
    const proposed = await request(`proposals/${index}?brand=${encodeURIComponent(marking().brand)}`);
    if (index !== state.index) return;
    const have = new Set(marking().regions.map(({ points }) => String(points)));
    proposed.regions = proposed.regions.filter(({ points }) => !have.has(String(points)));
    update({ proposed, selected: -1 });
  } catch (error) {
    report(error.message, true);
  }
}

export function accept() {
  if (!state.proposed) return;
  const { regions, headline } = state.proposed;
  const add = (next) => Object.assign(next, {
    regions: [...next.regions, ...regions],
    headline: next.headline || (next.ad && headline),
  });
  change(add, { proposed: null });
}

export const remove = (index) => change((next) => next.regions.splice(index, 1), { selected: -1 });

function sizeOf(region) {
  if (region.keyframes.length) return `from ${region.keyframes[0].time_s.toFixed(1)} s`;
  const share = area(outline(region.shape, placeAt(region, now()).points));
  return stimulus().areaIn2 ? `${(share * stimulus().areaIn2).toFixed(1)} in²` : `${(100 * share).toFixed(1)}%`;
}

function regionRow(region, index) {
  const name = make("input", { value: region.name, ariaLabel: "Name of the region" });
  name.setAttribute("list", "names");
  name.onchange = () => {
    name.value = regionName(name.value) || region.name;
    change((next) => Object.assign(next.regions[index], { name: name.value }));
  };
  const bin = make("button", { ariaLabel: `Delete ${region.name}`, onclick: () => remove(index) }, "×");
  const onclick = ({ target }) => target === bin || update({ selected: index });
  return make("li", { className: colourOf(region.name), onclick }, name, make("span", {}, sizeOf(region)), bin);
}

function draw() {
  const { id, role, isPdf } = stimulus();
  const { ad, regions } = marking();
  const before = markingOf(state.stimuli[state.index - 1]?.id).ad;
  $("heading").textContent = role === "page" ? `Page ${state.index + 1} (${id})` : id;
  $("is-ad").checked = Boolean(ad);
  $("is-ad-row").hidden = role !== "page";
  $("continues").hidden = role !== "page" || !before || before === ad;
  $("brand-row").hidden = role === "video" || (role === "page" && !ad);
  $("ad-rows").hidden = role !== "page" || !ad;
  for (const field of [$("ad"), $("brand"), $("headline")]) {
    if (document.activeElement !== field) field.value = marking()[field.id];
  }
  const also = otherPages().filter((one) => markingOf(one.id).ad === ad).map((one) => one.id);
  $("also").hidden = !also.length;
  $("also").textContent = `One ad together with ${also.join(", ")}.`;
  $("propose").hidden = !isPdf || Boolean(state.proposed?.regions.length);
  $("proposed").hidden = !state.proposed?.regions.length;

  // Rebuilding the list would take the focus from a name that is being typed.
  if (listed !== (listed = JSON.stringify([id, regions]))) {
    $("regions").replaceChildren(...regions.map(regionRow));
    const used = [...state.markings.values()].flatMap((one) => one.regions.map(({ name }) => name));
    $("names").replaceChildren(...[...new Set([...ELEMENTS, ...used])].map((value) => make("option", { value })));
  }
  [...$("regions").children].forEach((row, index) => row.classList.toggle("selected", index === state.selected));
}

export function startPanel() {
  $("is-ad").addEventListener("change", toggleAd);
  $("continues").addEventListener("click", () => {
    const { ad, brand } = markingOf(state.stimuli[state.index - 1].id);
    change((next) => Object.assign(next, { ad, brand }));
  });
  $("brand").addEventListener("change", () => {
    change(setBrand);
    if (marking().ad && !marking().regions.length) propose();
  });
  $("ad").addEventListener("change", () => change((next) => (next.ad = $("ad").value.trim() || next.ad)));
  $("headline").addEventListener("change", () => change((next) => (next.headline = $("headline").value.trim())));
  $("propose").addEventListener("click", propose);
  $("accept").addEventListener("click", accept);
  $("discard").addEventListener("click", () => update({ proposed: null }));
  onChange(draw);
}
