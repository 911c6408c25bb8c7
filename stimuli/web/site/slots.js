// Single ads, and the places in the text where they can stand.

import { $, all, make, region, sized } from "./dom.js";

// `size` picks the creative; `shrink` is for ads that follow the size of the window.
export function ad([width, height], shrink = 1, during = "") {
  const element = region("ad", make("div.ad"), during);
  element.dataset.size = `${width}x${height}`;
  return sized(element, { width: width * shrink, height: height * shrink });
}

export const slot = (spec, size) => make("div.slot", make("small", spec.site.advertisement), ad(size));

// Puts elements between paragraphs, at even steps through the text.
export function intersperse(elements) {
  const paragraphs = all("#column p");
  elements.forEach((element, index) => {
    const gap = Math.floor(((index + 0.5) / elements.length) * (paragraphs.length - 1));
    paragraphs[gap + 1].before(element);
  });
}

export function leftRail() {
  $("#content").prepend(make("aside#left.rail"));
  return $("#left");
}

export const overflows = (rail) => rail.scrollHeight > rail.clientHeight + 1;
