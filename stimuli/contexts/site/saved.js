// The lab's own saved page, with ads over its slots. saved/virtual.py follows the same rules.
//
// The page is in a frame as high as the window, which is moved and scrolled to follow the reader.
// The ads lie over that frame, so the page's styles cannot change them, and they are cut out where it floats.

import { $, box, make, region, sized, stimulus } from "../../web/site/dom.js";
import { shareInView } from "../../web/site/scene.js";
import { buildScreen, followScroll, useStyle } from "../../web/site/screen.js";
import { loadCreative, PLAYING_SHARE } from "./creative.js";
import {
  backgroundColour,
  floatingElements,
  force,
  guestFrame,
  hideElements,
  isLarge,
  loadGuest,
  slotElement,
  SMALLEST_SLOT_PX,
} from "./saved_guest.js";

// What floats is measured at every so many pixels of scrolling.
const TRACK_STEP_PX = 10;
const OPAQUE = "linear-gradient(#000 0 0)";

// The page that was built last, for `pose`.
let current;

const put = (element, [left, top, width, height]) => sized(element, { left, top, width, height });

// Hides the parts of an element at `rect` that lie under these rectangles.
function cutOut(element, [left, top, width, height], covers) {
  const holes = [];
  for (const [x, y, coverWidth, coverHeight] of covers) {
    const overlapsAcross = x < left + width && x + coverWidth > left;
    const overlapsDown = y < top + height && y + coverHeight > top;
    if (overlapsAcross && overlapsDown) {
      holes.push(`${OPAQUE} ${x - left}px ${y - top}px / ${coverWidth}px ${coverHeight}px no-repeat`);
    }
  }
  element.style.mask = holes.length ? [`${OPAQUE} subtract`, ...holes].join() : "";
}

// Centres a slot's ad in it, and plays a video while enough of it is in view.
function showAd({ ad, shown_px: [width, height] }, slotWidth, slotHeight) {
  sized(ad.element, {
    left: Math.floor((slotWidth - width) / 2),
    top: Math.floor((slotHeight - height) / 2),
  });
  if (!ad.video) return;
  const shouldPlay = shareInView(ad.element) >= PLAYING_SHARE;
  const isPlaying = !ad.video.paused;
  if (shouldPlay !== isPlaying) ad.play(shouldPlay);
  ad.watch();
}

// Of rows of a scroll offset and a shift: the two ends, and where a piece starts or stops being carried.
function turningPoints(track) {
  return track.filter(([, shift], at) => {
    if (at === 0 || at === track.length - 1) return true;
    const [, before] = track[at - 1];
    const [, after] = track[at + 1];
    return shift - before !== after - shift;
  });
}

class SavedPage {
  constructor(spec, log, frame, slots, floating) {
    this.windowHeight = spec.viewport[3];
    this.log = log;
    this.frame = frame;
    // Each has a `level`, and either its `element` on the saved page or a fixed `rect`.
    this.slots = slots;
    this.floating = floating;
    this.height = box($(".sheet")).height;
    this.scroll = 0;
    this.done = false;
  }

  scrollTo(offset) {
    const guest = this.frame.contentWindow;
    guest.scrollTo({ left: 0, top: Math.min(offset, this.height - this.windowHeight), behavior: "instant" });
    this.scroll = guest.scrollY;
    sized(this.frame, { top: this.scroll });
  }

  // From the corner of the saved page.
  rectOf({ element, rect }) {
    if (rect) return rect;
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x, y + this.scroll, width, height].map(Math.round);
  }

  click(name) {
    if (name !== "finish") return;
    this.log("finished");
    this.done = true;
  }

  step() {
    followScroll();
    this.scrollTo($("#view").scrollTop);
    const covers = this.floating.map((one) => ({ ...one, rect: this.rectOf(one) }));
    for (const { marker, rect } of covers) put(marker, rect);
    for (const slot of this.slots) {
      const rect = this.rectOf(slot);
      const above = covers.filter((one) => one.level > slot.level).map((one) => one.rect);
      cutOut(put(slot.marker, rect), rect, above);
      const [, , width, height] = rect;
      slot.marker.hidden = Math.min(width, height) < 1;
      if (slot.ad) showAd(slot, width, height);
    }
  }

  // For saved/layout.py. Rectangles count from the corner of the window, before any scrolling.
  layout() {
    const pieces = [...this.slots, ...this.floating];
    const page = box($("#page"));
    const onPage = ({ x, y, width, height }) => [x - page.x, y - page.y, width, height];
    const sheet = onPage(box($(".sheet")));
    const measured = pieces.map((piece) => ({
      name: piece.name,
      level: piece.level,
      index: piece.index,
      is_blanked: !piece.element,
      rect: this.rectOf(piece),
      track: [],
      // The most of its height that is ever in the window, and the offset at which it is.
      most_shown: -1,
      best_scroll: 0,
    }));
    for (let offset = 0; offset < this.height - this.windowHeight + TRACK_STEP_PX; offset += TRACK_STEP_PX) {
      this.scrollTo(offset);
      for (const [at, one] of measured.entries()) {
        const [, y, , height] = this.rectOf(pieces[at]);
        const [, restingY] = one.rect;
        one.track.push([this.scroll, y - restingY]);
        const shown = Math.min(y + height, this.scroll + this.windowHeight) - Math.max(y, this.scroll);
        if (shown > one.most_shown) {
          one.most_shown = shown;
          one.best_scroll = this.scroll;
        }
      }
    }
    const [sheetX] = sheet;
    for (const one of measured) {
      const [x, y, width, height] = one.rect;
      one.rect = [sheetX + x, y, width, height];
      one.track = turningPoints(one.track);
    }
    return {
      size: [page.width, page.height],
      sheet,
      finish: onPage(box($(".finish"))),
      slots: measured.slice(0, this.slots.length),
      floating: measured.slice(this.slots.length).filter((one) => one.most_shown > 0),
      is_covered: this.floating.some((one) => isLarge(one.element)),
    };
  }
}

// For a photograph: scrolled so far, and with only one of the things that float, or none. Returns the offset.
export function pose({ scroll, floating }) {
  const shown = current.floating.find((one) => one.index === floating);
  for (const one of current.floating) {
    force(one.element, { transition: "none", opacity: one === shown ? "1" : "0" });
  }
  $("#screen").classList.remove("curtained");
  for (const slot of current.slots) slot.marker.classList.remove("blanked");
  followScroll();
  $("#scroller").scrollTop = scroll;
  current.step();
  return $("#view").scrollTop;
}

function requireOnPage(name, { x, y, width, height }, pageWidth, pageHeight) {
  if (x < -1 || y < -1 || x + width > pageWidth + 1 || y + height > pageHeight + 1) {
    throw new Error(
      `the slot '${name}' reaches beyond the page, which is ${pageWidth} x ${pageHeight} pixels as it is ` +
        "shown. Move it, or set width_px.",
    );
  }
  if (Math.min(width, height) < SMALLEST_SLOT_PX) {
    throw new Error(`the slot '${name}' is under ${SMALLEST_SLOT_PX} pixels wide or high. Make it larger.`);
  }
}

// The slots that the settings name, and then those that were drawn in fractions of the page's picture.
function findSlots(spec, named, pageHeight) {
  const pageWidth = spec.width_px;
  const pictureHeight = spec.height_px ?? pageHeight;
  const drawn = spec.drawn.map(({ name, box: [x, y, width, height] }) => {
    const rect_px = [x * pageWidth, y * pictureHeight, width * pageWidth, height * pictureHeight];
    return { name, rect_px: rect_px.map(Math.round) };
  });
  return [...named, ...drawn].map(({ name, rect_px, element }) => {
    requireOnPage(name, element?.getBoundingClientRect() ?? new DOMRect(...rect_px), pageWidth, pageHeight);
    const marker = make(element ? "div.slot" : "div.slot.blanked");
    return { name, element, rect: rect_px, level: 0, ad: null, shown_px: null, marker };
  });
}

export async function build(spec, log) {
  await useStyle(new URL("saved.css", import.meta.url));
  const [, , width, windowHeight] = spec.viewport;
  const frame = sized(guestFrame(spec.scripts), { width: spec.width_px, height: windowHeight });
  const margin = Math.floor((width - spec.width_px) / 2);
  const sheet = sized(make("div.sheet.clips", frame), { width: spec.width_px, "margin-left": margin });
  const ending = make("div.ending", region("finish", make("div.finish", spec.finish)));
  buildScreen(spec, stimulus(spec.page_id ?? "", make("div#page", sheet, ending)));

  const page = await loadGuest(frame, spec);
  hideElements(page, spec.hide);
  frame.contentWindow.scrollTo({ top: 0, behavior: "instant" });
  const named = spec.slots.map((slot) => ({
    ...slot,
    element: slot.selector ? slotElement(page, slot) : undefined,
  }));
  const height = Math.max((page.scrollingElement ?? page.documentElement).scrollHeight, windowHeight);
  sized(sheet, { height });
  $("#page").style.background = `linear-gradient(${backgroundColour(page)} 0 0) #fff`;

  // A session has only those that were measured, each with its picture.
  const floating = floatingElements(page)
    .map((element, index) => ({ element, index, level: index + 1, marker: make("div.floating") }))
    .filter(({ level }) => !spec.floating_ids || level in spec.floating_ids);
  const slots = findSlots(spec, named, height);
  for (const slot of slots) {
    slot.level = floating.find((one) => slot.element && one.element.contains(slot.element))?.level ?? 0;
    const creative = spec.ads?.[slot.name];
    if (!creative) continue;
    slot.shown_px = creative.shown_px;
    slot.ad = await loadCreative(creative, log, { loop: true });
    slot.marker.append(slot.ad.element);
  }
  if (spec.floating_ids) {
    for (const one of floating) stimulus(spec.floating_ids[one.level], one.marker);
  }
  // The scene has its layers in the order of the document.
  const lowestFirst = [...floating, ...slots].toSorted((a, b) => a.level - b.level);
  sheet.append(...lowestFirst.map((one) => one.marker));
  current = new SavedPage(spec, log, frame, slots, floating);
  return current;
}
