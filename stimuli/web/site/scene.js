// Measures what is where. Rectangles are [x, y, width, height] on the study's screen, in CSS pixels.

import { $, all, box } from "./dom.js";
import { overflows } from "./slots.js";

const rounded = (values) => values.map((value) => Math.round(value * 100) / 100);
export const rect = ({ x, y, width, height }) => rounded([x, y, width, height]);

export function intersect(a, b) {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const right = Math.min(a.x + a.width, b.x + b.width);
  const bottom = Math.min(a.y + a.height, b.y + b.height);
  return { x, y, width: Math.max(right - x, 0), height: Math.max(bottom - y, 0) };
}

// The part of the screen that an element may paint.
function clipOf(element) {
  const clipper = element.parentElement.closest(".clips, #view");
  return clipper ? intersect(box(clipper), clipOf(clipper)) : box($("#frame"));
}

// The share of an element that is in the window, whatever lies over it.
export function shareInView(element) {
  const whole = box(element);
  const shown = intersect(whole, clipOf(element));
  // Scrolling stops at whole screen pixels, which can leave a sliver of a neighbour that nobody could see.
  if (Math.min(shown.width, shown.height) * devicePixelRatio < 1) return 0;
  return (shown.width * shown.height) / (whole.width * whole.height);
}

export function layer(element) {
  const whole = box(element);
  return {
    stimulus: element.closest("[data-stimulus]")?.dataset.stimulus,
    region: element.dataset.region,
    rect: rect(whole),
    size: element.dataset.size?.split("x").map(Number) ?? rounded([whole.width, whole.height]),
    clip: rect(clipOf(element)),
    frame: element.frame ?? null,
    media_time_s: element.mediaTime ?? null,
  };
}

// The marked elements of which something is in the window, bottom first as the document has them.
export function markedLayers(elements = all("[data-region]")) {
  const visible = elements.filter((one) => one.checkVisibility({ visibilityProperty: true }));
  return visible.filter((one) => shareInView(one) > 0).map(layer);
}

// An element's rectangle, and those of the elements in it that have a `data-part`, counted from its corner.
export function partsOf(element) {
  const whole = box(element);
  const parts = [...element.querySelectorAll("[data-part]")].map((part) => {
    const { x, y, width, height } = box(part);
    return [part.dataset.part, rect({ x: x - whole.x, y: y - whole.y, width, height })];
  });
  return { rect: rect(whole), parts: Object.fromEntries(parts) };
}

// The layers, bottom first. The page always has its final size, so a place on it keeps its coordinates:
// until a reflowing ad has arrived, the parts that it will push down are further layers, shifted up.
export function scene(missing) {
  const page = box($("#page"));
  const view = box($("#view"));
  const size = rounded([page.width, page.height + missing]);
  const sheet = (shift, clip) => ({
    region: "",
    rect: rounded([page.x, page.y - shift, ...size]),
    size,
    clip: rect(clip),
  });
  const shifted = missing ? all(".shifts").map((part) => sheet(missing, intersect(box(part), view))) : [];
  const showing = all("[data-region]").filter((element) => element.style.visibility !== "hidden");
  return [sheet(0, view), ...shifted, ...showing.map(layer)];
}

function onPage({ x, y, width, height }) {
  const page = box($("#page"));
  return rect({ x: x - page.x, y: y - page.y, width, height });
}

// The article with its side columns, on the page in its final form.
export const content = () => onPage(box($("#content")));

function lines(element) {
  const range = document.createRange();
  range.selectNodeContents(element);
  return [...range.getClientRects()].map(onPage);
}

// The scroll offsets between which a sticky element stays on the screen.
function pinnedScrolls(element) {
  const [, y, , height] = onPage(box(element));
  const [, railY, , railHeight] = onPage(box(element.parentNode));
  const top = parseFloat(getComputedStyle(element).top);
  return [y - top, railY + railHeight - height - top];
}

// The page in its final form with nothing hidden, for layouts.py. Rectangles count from the page's corner.
export function layout(timeline) {
  const parts = all("[data-region]").map((element) => {
    const pinned = element.closest(".pinned");
    const clipper = element.closest(".skin");
    const style = getComputedStyle(element);
    const fixed = Boolean(element.closest("#fixed"));
    return {
      region: element.dataset.region,
      during: element.dataset.during,
      rect: onPage(box(element)),
      size: layer(element).size,
      clip: clipper && onPage(box(clipper)),
      fixed,
      pinned: pinned && pinnedScrolls(pinned),
      colour: style.backgroundColor,
      ink: style.color,
      text: element.childElementCount ? "" : element.textContent,
    };
  });
  const isTooWide = (ad) => ad.offsetWidth > ad.parentNode.offsetWidth;
  return {
    size: rect(box($("#page"))).slice(2),
    content: content(),
    trigger: timeline.trigger && onPage(box($("#trigger"))),
    shifts: all(".shifts").map((part) => onPage(box(part))),
    lines: all("h1, .summary, #column p").flatMap(lines),
    cramped: all(".rail").some(overflows) || all(".slot .ad").some(isTooWide),
    parts,
  };
}
