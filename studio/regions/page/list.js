// The list of pages, pictures and videos, by block, with how far each is marked.

import { changeDetector, counted, el, fill } from "../common/dom.js";
import { brandOf } from "./ad_panel.js";
import { keysOn } from "./ads.js";
import { contains, middle, outline } from "./geometry.js";
import { pictureAddress } from "./picture.js";
import { proposals } from "./proposals.js";
import { $, markingOf, onChange, state } from "./state.js";

let thumbnails = [];
const hasListChanged = changeDetector();

export function reveal(index) {
  thumbnails[index].scrollIntoView({ block: "nearest" });
  if ($("stimuli").contains(document.activeElement)) thumbnails[index].focus();
}

// For each ad on a stimulus: what identifies it, and whether it has all that it needs there.
function adsOn(one) {
  const marking = markingOf(one.id);
  const regions = marking.regions.filter((region) => !region.ad);
  const isInside = (part, region) => contains(outline("rectangle", part.points), middle(region.points));
  const hasRegions = (key) =>
    key === marking.ad
      ? regions.length > 0
      : marking.regions.some((part) => part.ad === key && regions.some((region) => isInside(part, region)));
  if (one.role === "slots") return [{ key: one.id, ready: regions.length + one.listedSlots.length > 0 }];
  if (one.role === "distractor") return [{ key: one.id, ready: Boolean(brandOf(one)) }];
  if (one.role !== "page") return [{ key: marking.ad || one.id, ready: regions.length > 0 }];
  return keysOn(marking).map((key) => ({ key, ready: hasRegions(key) && Boolean(brandOf(one, key)) }));
}

function caption(one) {
  if (one.role === "distractor") return brandOf(one) || one.name;
  if (one.role !== "page") return one.name;
  const names = [...new Set(keysOn(markingOf(one.id)))].map((key) => state.ads.get(key).name);
  return `${one.pageNumber ?? ""} ${names.join(", ")}`;
}

function draw() {
  const ready = new Map();
  state.stimuli.forEach((one, index) => {
    const ads = adsOn(one);
    const countedAds = ["distractor", "slots"].includes(one.role) ? [] : ads;
    for (const ad of countedAds) {
      const name = JSON.stringify([ad.key, one.version]);
      ready.set(name, ad.ready || ready.get(name));
    }
    const isReady = ads.every((ad) => ad.ready);
    thumbnails[index].classList.toggle("marked", ads.length > 0 && isReady);
    thumbnails[index].classList.toggle("unfinished", !isReady);
    thumbnails[index].ariaCurrent = String(index === state.index);
    thumbnails[index].tabIndex = index === state.index ? 0 : -1;
    thumbnails[index].lastChild.textContent = caption(one);
    const proposed = proposals(one).length;
    thumbnails[index].firstChild.textContent = proposed ? `${proposed} proposed` : "";
  });
  $("progress").textContent =
    `${[...ready.values()].filter(Boolean).length} of ${counted(ready.size, "ad")} marked`;
}

export function listStimuli(open) {
  if (!hasListChanged(state.stimuli)) return;
  const hasBlocks = new Set(state.stimuli.map(({ block }) => block)).size > 1;
  thumbnails = state.stimuli.map((one) => {
    const heightPx = Math.round(Math.max(200, 100 / one.aspect));
    const image = el("img", {
      loading: "lazy",
      src: pictureAddress(one, one.posterFrame, heightPx),
      alt: "",
    });
    image.style.aspectRatio = one.aspect;
    const badge = one.version ? el("small", {}, `${one.versionOf}: ${one.version}`) : null;
    const properties = {
      title: one.name,
      class: one.aspect > 1.2 ? "wide" : "",
      onclick: () => open(one.id),
    };
    return el("button", properties, el("em", { class: "tag info" }), image, badge, el("span"));
  });
  fill($("stimuli"), thumbnails);
  state.stimuli.forEach(({ block, role }, index) => {
    const before = state.stimuli[index - 1];
    const startsBlock = before?.block !== block;
    if (hasBlocks && startsBlock) thumbnails[index].before(el("h2", {}, block));
    if (role === "distractor" && (startsBlock || before.role !== role)) {
      thumbnails[index].before(el("h3", {}, "Distractors"));
    }
  });
}

export const startList = () => onChange(draw);
