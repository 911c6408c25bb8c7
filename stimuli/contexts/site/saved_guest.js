// The saved page inside its frame: loading it, finding its slots, and finding what floats over it.

import { make } from "../../web/site/dom.js";

const LOADING_MS = 20000;
// The time that a page's scripts get to lay it out.
const SETTLING_MS = 1000;
// As in configs/blocks/page.py.
export const SMALLEST_SLOT_PX = 20;
const MOST_FLOATING = 20;
const TRANSPARENT = "rgba(0, 0, 0, 0)";
const PICTURES = "img, svg, video, canvas, iframe";

const sleep = (duration_ms) => new Promise((resolve) => setTimeout(resolve, duration_ms));

export function force(element, styles) {
  for (const [name, value] of Object.entries(styles)) element.style.setProperty(name, value, "important");
}

// Without the permissions left out here, it can open no window, send no form and download nothing.
// It is inert, so that the wheel, clicks and keys all stay with the page around it.
export function guestFrame(scripts) {
  const frame = Object.assign(make("iframe"), { inert: true, referrerPolicy: "no-referrer" });
  frame.sandbox = scripts ? "allow-same-origin allow-scripts" : "allow-same-origin";
  return frame;
}

export async function loadGuest(frame, { url, scripts }) {
  frame.src = url;
  const giveUp_ms = performance.now() + LOADING_MS;
  // A page that sends the reader elsewhere while it loads fires no event.
  while (frame.contentDocument?.URL === "about:blank" || frame.contentDocument?.readyState !== "complete") {
    if (performance.now() > giveUp_ms) {
      throw new Error("the page does not finish loading. Save it again, or turn its scripts off.");
    }
    await sleep(20);
  }
  const page = frame.contentDocument;
  frame.contentWindow.navigation.addEventListener("navigate", (event) => event.preventDefault());
  if (scripts) await sleep(SETTLING_MS);
  force(page.documentElement, {
    "scrollbar-width": "none",
    "scroll-snap-type": "none",
    "overflow-anchor": "none",
  });
  // A picture that came only when it is scrolled to would push the rest of the page about.
  for (const picture of page.images) picture.loading = "eager";
  const decoded = [...page.images].map((picture) => picture.decode());
  const loaded = Promise.allSettled([...decoded, page.fonts.ready]);
  await Promise.race([loaded, sleep(LOADING_MS)]);
  return page;
}

function matching(page, selector) {
  try {
    return [...page.querySelectorAll(selector)];
  } catch {
    throw new Error(
      `'${selector}' is no CSS selector. An element with id="top" is #top, and one with class="ad" is .ad.`,
    );
  }
}

export function hideElements(page, selectors) {
  for (const selector of selectors) {
    const elements = matching(page, selector);
    if (!elements.length) throw new Error(`hide names '${selector}', but the page has no such element.`);
    for (const element of elements) force(element, { display: "none" });
  }
}

// Empties the element that a slot names, which keeps its place on the page.
export function slotElement(page, { name, selector, size_px }) {
  const elements = matching(page, selector);
  if (elements.length !== 1) {
    const remedy = elements.length
      ? "Make it name one."
      : "Correct it, or draw the slot in the region editor.";
    throw new Error(
      `the selector '${selector}' of the slot '${name}' fits ${elements.length} elements. ${remedy}`,
    );
  }
  const [element] = elements;
  if (size_px) {
    const [width, height] = size_px.map((side) => `${side}px`);
    force(element, {
      display: "block",
      flex: "none",
      overflow: "hidden",
      "box-sizing": "border-box",
      width,
      height,
    });
    force(element, { "min-width": width, "max-width": width, "min-height": height, "max-height": height });
  }
  force(element, { transition: "none", animation: "none", opacity: "0" });
  const { width, height } = element.getBoundingClientRect();
  if (Math.min(width, height) < SMALLEST_SLOT_PX) {
    const remedy = size_px ? "It lies within something hidden." : "Give it a size_px, such as [300, 250].";
    const size = `${Math.round(width)} x ${Math.round(height)}`;
    throw new Error(`the slot '${name}' takes ${size} pixels of the page. ${remedy}`);
  }
  return element;
}

const styleOf = (element) => element.ownerDocument.defaultView.getComputedStyle(element);

export function backgroundColour(page) {
  const layers = [page.documentElement, page.body].filter(Boolean);
  const colours = layers.map((element) => styleOf(element).backgroundColor);
  return colours.find((colour) => colour && colour !== TRANSPARENT) ?? "#fff";
}

function hasBackground(element) {
  const { backgroundColor, backgroundImage } = styleOf(element);
  return backgroundColor !== TRANSPARENT || backgroundImage !== "none";
}

export function isLarge(element) {
  const { innerWidth, innerHeight } = element.ownerDocument.defaultView;
  const { width, height } = element.getBoundingClientRect();
  return width > innerWidth / 2 && height > innerHeight * 0.8;
}

// What can be seen of a fixed or sticky element. A large one may be a clear holder, or lie behind the page.
function paintedParts(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return [];
  const { x, y, width, height } = element.getBoundingClientRect();
  const isPainted = hasBackground(element) || element.matches(PICTURES);
  const isOnlyHolder = Math.min(width, height) < 2 || (isLarge(element) && !isPainted);
  if (isOnlyHolder) return [...element.children].flatMap(paintedParts);
  if (isLarge(element)) {
    const topmost = element.ownerDocument.elementFromPoint(x + width / 2, y + height / 2);
    return element.contains(topmost) ? [element] : [];
  }
  const hasContent = element.textContent.trim() || element.querySelector(PICTURES);
  return isPainted || hasContent ? [element] : [];
}

// From the lowest up.
export function floatingElements(page) {
  const roots = [];
  for (const element of page.querySelectorAll("body *")) {
    const floats = ["fixed", "sticky"].includes(styleOf(element).position);
    if (floats && !roots.at(-1)?.contains(element)) roots.push(element);
  }
  const level = (element) => Number(styleOf(element).zIndex) || 0;
  const inFront = roots.filter((root) => level(root) >= 0).toSorted((a, b) => level(a) - level(b));
  return inFront.flatMap(paintedParts).slice(-MOST_FLOATING);
}
