// The upper part of the side panel: which ad a page or an outline is, and that ad's name, brand and headline.

import { button, el } from "../common/dom.js";
import { OUTLINE, addAd, freeName, keyAt, keysOn, takenNames } from "./ads.js";
import { showList, showText } from "./controls.js";
import {
  $,
  change,
  marking,
  markingOf,
  onChange,
  onTyping,
  refuse,
  selected,
  state,
  stimulus,
} from "./state.js";

// The ad that the panel is about: that of the selected outline, or else of the page.
export const adKey = () => selected()?.ad ?? marking().ad;
const holderIn = (next) => (selected()?.ad ? next.regions[state.selected] : next);
const pagesOf = (key) => state.stimuli.filter(({ id }) => keysOn(markingOf(id)).includes(key));

export const otherVersions = (one) =>
  state.stimuli.filter(
    ({ versionOf, version }) => one.version && versionOf === one.versionOf && version !== one.version,
  );

// Each brand or headline that is given for an ad: in its record or, in a file written by hand, on its pages.
function given(field, one, key) {
  const pages = key
    ? pagesOf(key).filter(({ id, version }) => markingOf(id).ad === key && version === one.version)
    : [one];
  const texts = [state.ads.get(key)?.[field], ...pages.map(({ id }) => markingOf(id)[field])];
  return [...new Set(texts.map((text) => text?.trim()).filter(Boolean))];
}

const inheritedBrand = (one) =>
  otherVersions(one).flatMap((other) => given("brand", other, markingOf(other.id).ad))[0];

export const brandOf = (one, key = markingOf(one.id).ad) =>
  given("brand", one, key)[0] ?? inheritedBrand(one) ?? "";

export const headlineOf = (one, key) => given("headline", one, key)[0] ?? "";

export function setText(field, text, next, marks) {
  const key = holderIn(next).ad;
  if (!key) {
    next[field] = text;
    return;
  }
  const pages = pagesOf(key).filter(({ id }) => markingOf(id).ad === key);
  const isOwn = ({ version }) => version === stimulus().version;
  // Versions that share a record may each have a brand of their own on their pages.
  const staysOnPages = pages.some((one) => !isOwn(one) && markingOf(one.id)[field]);
  for (const { id } of pages.filter(isOwn)) marks.markings.get(id)[field] = staysOnPages ? text : "";
  marks.ads.get(key)[field] = staysOnPages ? "" : text;
}

// An ad is named after its brand until it is given a name of its own.
function setBrand(brand) {
  const key = adKey();
  const unchosen = [brandOf(stimulus(), key), ...pagesOf(key).map(({ id }) => id)];
  change((next, marks) => {
    const record = marks.ads.get(key);
    setText("brand", brand, next, marks);
    if (!record || ![record.name, record.name.replace(/ \d+$/, "")].some((name) => unchosen.includes(name))) {
      return;
    }
    const version = stimulus().version && pagesOf(key).every((one) => one.version === stimulus().version);
    const wanted = brand && version ? `${brand} ${stimulus().version}` : brand;
    record.name = freeName(wanted || stimulus().id, takenNames(marks, state.stimuli, key));
  });
}

function rename(name, isFinal) {
  const key = adKey();
  const isTaken = takenNames(state, state.stimuli, key).has(name);
  change((_, marks) => {
    if (name && !isTaken) marks.ads.get(key).name = name;
  });
  if (isTaken && isFinal) {
    refuse(
      `Another ad or page is called '${name}'. Choose another name or, to join that ad, use "Belongs to".`,
    );
  }
}

function startAd(holder, marks, key = "") {
  holder.ad = addAd(marks, key);
  marks.ads.get(holder.ad).name ||= freeName(stimulus().id, takenNames(marks, state.stimuli, holder.ad));
}

function joinAd(key) {
  change((next) => {
    holderIn(next).ad = key;
    // A page takes these from the ad that it joins.
    if (!selected()?.ad) Object.assign(next, { brand: "", headline: "" });
  });
}

export function toggleAd() {
  if (stimulus().role !== "page") return;
  function edit(next, marks) {
    if (next.ad) Object.assign(next, { ad: "", brand: "", headline: "" });
    else startAd(next, marks);
  }
  if (change(edit, { selected: -1 }) && marking().ad) $("brand").focus();
}

export function addOutline(region) {
  // One that participants were given and that has gone missing gets its key back, and so its answers.
  const lost = state.issues
    .flat()
    .map(([first]) => first)
    .find((one) => one.on === stimulus().id && one.part && !keyAt(state, one));
  const edit = (next, marks) => {
    next.regions.push({ ...region, name: OUTLINE });
    startAd(next.regions.at(-1), marks, lost?.part);
  };
  if (change(edit, { selected: marking().regions.length })) $("brand").focus();
}

function adBefore() {
  const before = state.stimuli[state.index - 1];
  return before?.role === "page" && before.block === stimulus().block ? markingOf(before.id).ad : "";
}

function drawChoices(key) {
  const inBlock = state.stimuli.filter(({ role, block }) => role === "page" && block === stimulus().block);
  const keys = [...new Set(inBlock.flatMap(({ id }) => keysOn(markingOf(id))))];
  const choices = keys.map((one) => [one, state.ads.get(one).name]);
  showList($("belongs"), choices, ([value, name]) => el("option", { value }, name));
  $("belongs").value = key;
  $("belongs-row").hidden = stimulus().role !== "page" || keys.length < 2;
}

function draw() {
  const one = stimulus();
  const key = adKey();
  const isOutline = Boolean(selected()?.ad);
  const isPage = one.role === "page";
  $("version").hidden = !one.version;
  $("version").textContent = `Version ${one.version} of ${one.versionOf}.`;
  $("is-ad").checked = Boolean(marking().ad);
  $("is-ad-row").hidden = !isPage || isOutline;
  $("outlined").hidden = !isOutline;
  $("continues").hidden = !isPage || isOutline || !adBefore() || adBefore() === key;
  $("brand-row").hidden = (isPage && !key) || one.role === "slots";
  $("ad-rows").hidden = !key;
  const brands = given("brand", one, key);
  const texts = {
    ad: state.ads.get(key)?.name ?? "",
    brand: brands[0] ?? "",
    headline: headlineOf(one, key),
  };
  for (const [id, text] of Object.entries(texts)) showText($(id), text);
  $("brand").placeholder = inheritedBrand(one) ?? "";
  showList($("brand-choices"), brands, (brand) => button(brand, () => setBrand(brand), { class: "small" }));
  $("brands").hidden = brands.length < 2;
  const also = pagesOf(key)
    .filter((other) => other !== one)
    .map(({ name }) => name);
  $("also").hidden = !also.length;
  $("also").textContent = `One ad together with ${also.join(", ")}.`;
  drawChoices(key);
}

export function startAdPanel(afterBrand) {
  $("is-ad").addEventListener("change", toggleAd);
  $("continues").addEventListener("click", () => joinAd(adBefore()));
  // Chosen with the pointer, it gives up the focus, or the next shortcut would choose another ad by its letter.
  let isByPointer = false;
  $("belongs").addEventListener("pointerdown", () => (isByPointer = true));
  $("belongs").addEventListener("keydown", () => (isByPointer = false));
  $("belongs").addEventListener("change", () => {
    joinAd($("belongs").value);
    if (isByPointer) $("desk").focus();
  });
  onTyping($("brand"), (brand, isFinal) => {
    setBrand(brand);
    if (isFinal) afterBrand();
  });
  onTyping($("ad"), rename);
  onTyping($("headline"), (headline) => change((next, marks) => setText("headline", headline, next, marks)));
  onChange(draw);
}
