// Puts an experience's ads on the page. What they then do is in timeline.js.

import { spread } from "./density.js";
import { $, all, box, make, region, sized } from "./dom.js";
import { ad, intersperse, leftRail, overflows, slot } from "./slots.js";

// The width of the page between the two halves of a takeover.
const SHEET_PX = 1010;
// What a full-screen ad leaves of the window's height for its close button.
const CLOSE_ROOM_PX = 100;

const closeButton = (text, during) => region("close", make("div.button.close", text), during);

function inline(spec) {
  const { count, size_px, reflow, latency_s } = spec.experience;
  const slots = Array.from({ length: count }, () => slot(spec, size_px));
  if (count > 1) return intersperse(slots);
  const [first] = slots;
  first.id = "trigger";
  all("#column p")[1].after(first);
  if (reflow) {
    first.classList.add("clips");
    first.querySelector(".ad").dataset.during = "arrived";
    first.after(make("div.shifts", ...all("#trigger ~ p")));
  }
  if (latency_s) {
    for (const late of [first.querySelector(".ad"), $("#end .button")]) late.dataset.during = "arrived";
    const cover = region("waiting", make("div.waiting", spec.site.loading), "waiting");
    $("#column").append(sized(cover, { top: first.offsetTop }));
  }
}

function inRail(spec, rail) {
  const { count, fill, size_px, sticky } = spec.experience;
  if (sticky === "ad") return rail.append(make("div.pinned", slot(spec, size_px)));
  if (fill) {
    do rail.prepend(slot(spec, size_px));
    while (!overflows(rail));
    return rail.firstChild.remove();
  }
  for (let added = 0; added < count; added++) rail.prepend(slot(spec, size_px));
  if (sticky === "rail") rail.append(region("rail", make("div.pinned", ...rail.children)));
}

function sticky({ experience, viewport }, edge) {
  const [width, height] = experience.size_px;
  const [, , windowWidth] = viewport;
  const element = ad(experience.size_px);
  const bar = experience.full_width
    ? sized(region("backdrop", make("div.backdrop", element)), { left: 0, right: 0 })
    : sized(element, { left: Math.round((windowWidth - width) / 2) });
  $("#fixed").append(sized(bar, { [edge]: 0 }));
  if (edge === "top") sized($("#page"), { "padding-top": height });
}

function overlay({ experience, site }) {
  const { place, size_px, countdown_s } = experience;
  const holder = make(
    "div.holder",
    ad(size_px, 1, "open"),
    countdown_s && region("countdown", make("div.button.close.countdown"), "counting"),
    closeButton(place === "popup" ? site.close : site.skip, "closable"),
  );
  $("#fixed").append(region("backdrop", make(`div.backdrop.overlay.${place}`, holder), "open"));
}

function fullscreen({ experience, site, viewport }) {
  const [width, height] = experience.size_px;
  const [, , windowWidth, windowHeight] = viewport;
  const room = windowHeight - (experience.must_close ? CLOSE_ROOM_PX : 0);
  const element = ad(experience.size_px, Math.min(1, windowWidth / width, room / height));
  const holder = make("div.holder", element, experience.must_close && closeButton(site.close, "closable"));
  const block = region("backdrop", make("div#trigger.backdrop.fullscreen", holder));
  all("#column p")[2].after(block);
  const column = box($("#column"));
  const left = viewport[0] - column.x;
  sized(block, { "margin-left": left, "margin-right": column.width - left - windowWidth });
}

function takeover({ experience, viewport }) {
  const [width, height] = experience.size_px;
  const [, , windowWidth, windowHeight] = viewport;
  const scale = Math.max(windowWidth / width, windowHeight / height);
  const side = (windowWidth - SHEET_PX) / 2;
  const adLeft = (windowWidth - width * scale) / 2;
  // Each side shows its own part of one picture, which covers the window.
  for (const left of [0, windowWidth - side]) {
    const half = sized(ad(experience.size_px, scale), { top: 0, left: adLeft - left });
    $("#fixed").append(sized(make("div.skin.clips", half), { left, width: side }));
  }
}

const PLACES = {
  none() {},
  inline,
  top: (spec) => $("#content").before(slot(spec, spec.experience.size_px)),
  left: (spec) => inRail(spec, leftRail()),
  right: (spec) => inRail(spec, $("#right")),
  sides: (spec) => [leftRail(), $("#right")].forEach((rail) => inRail(spec, rail)),
  sticky_top: (spec) => sticky(spec, "top"),
  sticky_bottom: (spec) => sticky(spec, "bottom"),
  popup: overlay,
  prestitial: overlay,
  postitial: overlay,
  fullscreen,
  takeover,
  spread,
};

export const placeAds = (spec) => PLACES[spec.experience.place](spec);
