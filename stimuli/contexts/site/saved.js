// The lab's own saved page, with ads over its slots. saved/virtual.py follows the same rules for simulated cohorts.
//
// The page is in a frame as high as the window, which is moved and scrolled on every frame to follow the reader.
// The ads lie over that frame, so the page's styles cannot change them, and they are cut out where it floats.

import { $, box, make, region, sized, stimulus } from "../../web/site/dom.js";
import { shareInView } from "../../web/site/scene.js";
import { buildScreen, followScroll, useStyle } from "../../web/site/screen.js";
import { loadCreative, PLAYING_SHARE } from "./creative.js";
import { floatingElements, force, guestFrame, hideElements, isLarge, loadGuest, slotElement, SMALLEST_SLOT_PX } from "./saved_guest.js";

// What floats is measured at every so many pixels of scrolling.
const TRACK_STEP_PX = 10;

let current;

const put = (element, [left, top, width, height]) => sized(element, { left, top, width, height });

// Hides the parts of an element at `rect` that lie under these rectangles.
function cutOut(element, rect, covers) {
  const over = covers.filter(([x, y, width, height]) => x < rect[0] + rect[2] && x + width > rect[0] && y < rect[1] + rect[3] && y + height > rect[1]);
  const holes = over.map(([x, y, width, height]) => `linear-gradient(#000 0 0) ${x - rect[0]}px ${y - rect[1]}px / ${width}px ${height}px no-repeat`);
  element.style.mask = holes.length ? ["linear-gradient(#000 0 0) subtract", ...holes].join() : "";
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
      slot.marker.hidden = Math.min(rect[2], rect[3]) < 1;
      if (!slot.ad) continue;
      const [width, height] = slot.shown_px;
      sized(slot.ad.element, { left: Math.floor((rect[2] - width) / 2), top: Math.floor((rect[3] - height) / 2) });
      if (!slot.ad.video) continue;
      const isDue = shareInView(slot.ad.element) >= PLAYING_SHARE;
      if (isDue === slot.ad.video.paused) slot.ad.play(isDue);
      slot.ad.watch();
    }
  }

  // For saved/layout.py. Rectangles count from the corner of the window, before any scrolling.
  layout() {
    const pieces = [...this.slots, ...this.floating];
    const page = box($("#page"));
    const onPage = ({ x, y, width, height }) => [x - page.x, y - page.y, width, height];
    const sheet = onPage(box($(".sheet")));
    const measured = pieces.map((piece) => ({ name: piece.name, level: piece.level, index: piece.index, is_blanked: !piece.element, rect: this.rectOf(piece), track: [], most: -1, best_scroll: 0 }));
    for (let offset = 0; offset < this.height - this.windowHeight + TRACK_STEP_PX; offset += TRACK_STEP_PX) {
      this.scrollTo(offset);
      measured.forEach((one, at) => {
        const [, y, , height] = this.rectOf(pieces[at]);
        one.track.push([this.scroll, y - one.rect[1]]);
        const shown = Math.min(y + height, this.scroll + this.windowHeight) - Math.max(y, this.scroll);
        if (shown > one.most) Object.assign(one, { most: shown, best_scroll: this.scroll });
      });
    }
    for (const one of measured) {
      one.rect = one.rect.with(0, one.rect[0] + sheet[0]);
      // Only where it starts or stops being carried.
      one.track = one.track.filter(([, moved], at, all) => !at || !all[at + 1] || Math.abs(all[at + 1][1] + all[at - 1][1] - 2 * moved) > 0);
    }
    return {
      size: [page.width, page.height],
      sheet,
      finish: onPage(box($(".finish"))),
      slots: measured.slice(0, this.slots.length),
      floating: measured.slice(this.slots.length).filter((one) => one.most > 0),
      is_walled: this.floating.some((one) => isLarge(one.element)),
    };
  }
}

// For a photograph: scrolled so far, and with only one of the things that float, or none. Returns the offset.
export function pose({ scroll, floating }) {
  const shown = current.floating.find((one) => one.index === floating);
  for (const one of current.floating) force(one.element, { transition: "none", opacity: one === shown ? "1" : "0" });
  $("#screen").classList.remove("curtained");
  for (const slot of current.slots) slot.marker.classList.remove("blanked");
  followScroll();
  $("#scroller").scrollTop = scroll;
  current.step();
  return $("#view").scrollTop;
}

function findSlots(spec, page, height) {
  const across = spec.width_px;
  const down = spec.height_px ?? height;
  const drawn = spec.drawn.map(({ name, box: [x, y, width, tall] }) => ({ name, rect_px: [x * across, y * down, width * across, tall * down].map(Math.round) }));
  return [...spec.slots, ...drawn].map(({ name, rect_px, element }) => {
    const { x, y, width, height: tall } = element?.getBoundingClientRect() ?? new DOMRect(...rect_px);
    if (x < -1 || y < -1 || x + width > across + 1 || y + tall > height + 1) {
      throw new Error(`the slot '${name}' reaches beyond the page, which is ${across} x ${height} pixels as it is shown. Move it, or set width_px.`);
    }
    if (Math.min(width, tall) < SMALLEST_SLOT_PX) throw new Error(`the slot '${name}' is under ${SMALLEST_SLOT_PX} pixels wide or high. Make it larger.`);
    return { name, element, rect: rect_px, level: 0, ad: null, marker: make(element ? "div.slot" : "div.slot.blanked") };
  });
}

export async function build(spec, log) {
  await useStyle(new URL("saved.css", import.meta.url));
  const [, , width, windowHeight] = spec.viewport;
  const frame = sized(guestFrame(spec.scripts), { width: spec.width_px, height: windowHeight });
  const sheet = sized(make("div.sheet.clips", frame), { width: spec.width_px, "margin-left": Math.floor((width - spec.width_px) / 2) });
  const ending = make("div.ending", region("finish", make("div.finish", spec.finish)));
  buildScreen(spec, stimulus(spec.page_id ?? "", make("div#page", sheet, ending)));

  const page = await loadGuest(frame, spec);
  hideElements(page, spec.hide);
  frame.contentWindow.scrollTo({ top: 0, behavior: "instant" });
  const named = spec.slots.map((slot) => ({ ...slot, element: slot.selector ? slotElement(page, slot) : undefined }));
  const height = Math.max((page.scrollingElement ?? page.documentElement).scrollHeight, windowHeight);
  sized(sheet, { height });
  const colours = [page.documentElement, page.body].map((one) => one && frame.contentWindow.getComputedStyle(one).backgroundColor);
  const colour = colours.find((one) => one && one !== "rgba(0, 0, 0, 0)") ?? "#fff";
  $("#page").style.background = `linear-gradient(${colour} 0 0) #fff`;

  // A session has only those that were measured, each with its picture.
  const floating = floatingElements(page)
    .map((element, index) => ({ element, index, level: index + 1, marker: make("div.floating") }))
    .filter(({ level }) => !spec.floating_ids || level in spec.floating_ids);
  const slots = findSlots({ ...spec, slots: named }, page, height);
  for (const slot of slots) {
    slot.level = floating.find((one) => slot.element && one.element.contains(slot.element))?.level ?? 0;
    const creative = spec.ads?.[slot.name];
    if (!creative) continue;
    Object.assign(slot, { shown_px: creative.shown_px, ad: await loadCreative(creative, log, { loop: true }) });
    slot.marker.append(slot.ad.element);
  }
  if (spec.floating_ids) for (const one of floating) stimulus(spec.floating_ids[one.level], one.marker);
  // The scene has its layers in the order of the document.
  sheet.append(...[...floating, ...slots].toSorted((a, b) => a.level - b.level).map((one) => one.marker));
  current = new SavedPage(spec, log, frame, slots, floating);
  return current;
}
