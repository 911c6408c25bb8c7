// Regions that are proposed, from a page's own contents or where a logo was found, until they are accepted or rejected.

import { get } from "../common/api.js";
import { button, el, firstClickOnly } from "../common/dom.js";
import { draft } from "../common/drafts.js";
import { adKey, brandOf, headlineOf, setText } from "./ad_panel.js";
import { showList } from "./controls.js";
import { coincide, contains, middle, outline } from "./geometry.js";
import { placeAt, shownStretches } from "./keyframes.js";
import { sizeOf } from "./panel.js";
import {
  $,
  change,
  colourOf,
  frameAt,
  marking,
  markingOf,
  onChange,
  refuse,
  selected,
  state,
  stimulus,
  update,
} from "./state.js";
import { goToFrame } from "./timeline.js";

const rejections = draft("regions/rejected");
let rejected = new Set(rejections.read());
// The latest request for proposals from a page's contents, while it runs.
let reading = null;

const hasText = ({ role }) => !["video", "slots"].includes(role);

// Whether a region is already where a proposal is, for most of that one's time.
function covers(region, proposed) {
  if (region.name !== proposed.name) return false;
  const times = proposed.keyframes.length
    ? proposed.keyframes.filter(({ visible }) => visible).map((frame) => frame.time_s)
    : [0];
  const isThere = (time) =>
    placeAt(region, time).visible && coincide(placeAt(region, time).points, placeAt(proposed, time).points);
  return times.filter(isThere).length > times.length / 2;
}

// Those that are open on a stimulus. Each has its `region`, and a logo's has the `key` by which it is rejected.
export function proposals(one = stimulus()) {
  const ofLogos = state.logos.flatMap(({ id, found }) =>
    (found.get(one.id) ?? []).map((region, at) => ({ region, key: `${id}/${one.id}/${at}` })),
  );
  const ofPage =
    state.proposed?.on === one.id ? state.proposed.regions.map((region) => ({ region, key: "" })) : [];
  const isOpen = ({ region, key }) =>
    !rejected.has(key) && !markingOf(one.id).regions.some((other) => covers(other, region));
  return [...ofPage, ...ofLogos].filter(isOpen);
}

export const rejectedOf = (logo) => [...rejected].filter((key) => key.startsWith(`${logo.id}/`));

function setRejected(keys) {
  rejected = new Set(keys);
  rejections.write([...rejected]);
  update();
}

export const unreject = (logo) => setRejected([...rejected].filter((key) => !rejectedOf(logo).includes(key)));

export function reject(some) {
  if (state.proposed) {
    state.proposed.regions = state.proposed.regions.filter(
      (region) => !some.some((one) => one.region === region),
    );
  }
  setRejected([...rejected, ...some.map(({ key }) => key).filter(Boolean)]);
}

export function accept(some) {
  const headline = some.some(({ key }) => !key) && state.proposed.headline;
  const takesHeadline = headline && marking().ad && !selected()?.ad && !headlineOf(stimulus(), marking().ad);
  const add = (next, marks) => {
    for (const { region } of some) {
      // A logo may be proposed twice: as a picture, and by its name.
      if (!next.regions.some((other) => covers(other, region))) next.regions.push(structuredClone(region));
    }
    if (takesHeadline) setText("headline", headline, next, marks);
  };
  change(add, some.length === 1 && !selected()?.ad ? { selected: marking().regions.length } : {});
}

// For the selected outline, or else for the page. Unless it `isAsked` for, a failure is not worth a word.
export async function propose(isAsked = true) {
  const one = stimulus();
  if (!hasText(one)) return;
  const ring = selected()?.ad && outline("rectangle", selected().points);
  const request = { on: one.id };
  reading = request;
  update({ refusal: "" });
  try {
    const found = await get("proposals", { on: one.id, brand: brandOf(one, adKey()) });
    const regions = found.regions.filter(({ points }) => !ring || contains(ring, middle(points)));
    if (reading !== request || stimulus()?.id !== one.id) return;
    state.proposed = { on: one.id, regions, headline: ring ? "" : found.headline };
    if (isAsked && !proposals().some(({ key }) => !key)) {
      refuse("No further text or pictures were found here. Draw the regions by hand.");
    }
  } catch (error) {
    if (isAsked && reading === request) refuse(error.message);
  } finally {
    if (reading === request) reading = null;
    update();
  }
}

function row({ name, size, start }, index) {
  const act = (text, verb, decide) => {
    // A double click must not decide on the proposal that moves up into the row, too.
    const onclick = firstClickOnly(() => decide([proposals()[index]]));
    return button(text, onclick, { class: "small", title: verb, "aria-label": `${verb} ${name}, ${size}` });
  };
  const about = [el("b", { class: "clipped" }, name), el("span", { class: "soft" }, size)];
  const label =
    start === null
      ? el("div", { class: "about" }, about)
      : button(about, () => goToFrame(frameAt(start)), { class: "about plain small", title: "Show it" });
  const item = el(
    "li",
    { class: colourOf(name) },
    label,
    act("✓", "Accept", accept),
    act("×", "Reject", reject),
  );
  for (const type of ["pointerenter", "focusin"]) {
    item.addEventListener(type, () => update({ pointedAt: index }));
  }
  return item;
}

function draw() {
  const offered = proposals();
  const isReading = reading?.on === stimulus().id;
  $("propose").hidden = !hasText(stimulus()) || offered.some(({ key }) => !key);
  $("propose").ariaBusy = String(isReading);
  $("propose").firstChild.textContent = isReading ? "Reading the page…" : "Propose regions";
  $("proposed").hidden = !offered.length;
  const rows = offered.map(({ region }) => ({
    name: region.name,
    size: sizeOf(region),
    start: region.keyframes.length ? shownStretches(region)[0][0] : null,
  }));
  showList($("proposals"), rows, row);
}

export function startProposals() {
  rejections.watch(() => {
    rejected = new Set(rejections.read());
    update();
  });
  $("propose").addEventListener("click", () => reading?.on !== stimulus().id && propose());
  $("proposals").addEventListener("pointerleave", () => update({ pointedAt: -1 }));
  $("desk").addEventListener("focus", () => update({ pointedAt: -1 }));
  $("accept").addEventListener("click", () => accept(proposals()));
  $("discard").addEventListener("click", () => reject(proposals()));
  onChange(draw);
}
