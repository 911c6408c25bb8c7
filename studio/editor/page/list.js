// The list of pages, pictures and videos, by block, with how far each is marked.

import { brandOf } from "./ad_panel.js";
import { keysOn } from "./ads.js";
import { contains, middle, outline } from "./geometry.js";
import { $, make, markingOf, onChange, state } from "./state.js";

let thumbnails = [];

export const reveal = (index) => thumbnails[index].scrollIntoView({ block: "nearest" });

// For each ad on a stimulus: what identifies it, and whether it has all that it needs there.
function adsOn(one) {
  const marking = markingOf(one.id);
  const regions = marking.regions.filter((region) => !region.ad);
  const isInside = (part, region) => contains(outline("rectangle", part.points), middle(region.points));
  const hasRegions = (key) =>
    key === marking.ad
      ? regions.length > 0
      : marking.regions.some((part) => part.ad === key && regions.some((region) => isInside(part, region)));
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
    for (const ad of one.role === "distractor" ? [] : ads) {
      const name = JSON.stringify([ad.key, one.version]);
      ready.set(name, ad.ready || ready.get(name));
    }
    const isReady = ads.every((ad) => ad.ready);
    thumbnails[index].classList.toggle("marked", ads.length > 0 && isReady);
    thumbnails[index].classList.toggle("unfinished", !isReady);
    thumbnails[index].ariaCurrent = String(index === state.index);
    thumbnails[index].lastChild.textContent = caption(one);
  });
  $("progress").textContent = `Ads: ${ready.size}. With regions: ${[...ready.values()].filter(Boolean).length}.`;
}

export function startList(open) {
  const hasBlocks = new Set(state.stimuli.map(({ block }) => block)).size > 1;
  thumbnails = state.stimuli.map(({ name, aspect, role, version, versionOf }, index) => {
    const image = make("img", { loading: "lazy", src: `picture/${index}/0/200`, alt: "" });
    image.style.aspectRatio = aspect;
    const badge = version ? [make("small", {}, `${versionOf}: ${version}`)] : [];
    const properties = { title: name, className: role === "video" ? "wide" : "", onclick: () => open(index) };
    return make("button", properties, image, ...badge, make("span"));
  });
  $("stimuli").replaceChildren(...thumbnails);
  state.stimuli.forEach(({ block, role }, index) => {
    const before = state.stimuli[index - 1];
    const startsBlock = before?.block !== block;
    if (hasBlocks && startsBlock) thumbnails[index].before(make("h2", {}, block));
    if (role === "distractor" && (startsBlock || before.role !== role)) thumbnails[index].before(make("h3", {}, "Distractors"));
  });
  onChange(draw);
}
