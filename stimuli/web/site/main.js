// What Python calls, as window.site. Times are the page's own clock in seconds.
//
// A page is the module that `spec.script` names. Its `build(spec, log)` calls buildScreen, and resolves to:
//   step(time_s)            moves on to this time, counted from the first frame
//   click(region, target)   a click or a button's key; may return the name of the control that took it
//   done                    true once the visit is over
//   key(key)                optional: a key that is meant for the page
//   drag(target, sideways)  optional: to take a drag, returns { isSideways, move(distance), release(distance, speed) }
//   scene()                 optional: its layers, if they are not simply its marked elements

import { $, all } from "./dom.js";
import { BUTTONS, listen } from "./input.js";
import { markedLayers, partsOf } from "./scene.js";

const FONTS = ["18px Text", "bold 18px Text", "bold 18px Slab", "bold 18px Wide"];
// The time that the window is given to come to the front.
const FOCUSING_S = 0.5;
// As in experiment/slips.py: a second click this soon and this near is half of a double click.
const DOUBLE_CLICK_S = 0.55;
const DOUBLE_CLICK_PX = 50;
const now = () => performance.now() / 1000;
const geometry = () => [innerWidth, innerHeight, devicePixelRatio, visualViewport.scale, screenX, screenY].join();

let page, start_s, frame_s, last, expected, spoilt, request, pointer = null;
let focused = true;
let lastButton = null;
let news = { scenes: [], events: [], keys: [] };

const log = (event, details = {}, time_s = frame_s) => news.events.push([time_s, event, details]);

// One frame. Tests call it with times of their own.
function step(time_s) {
  frame_s = time_s;
  start_s ??= time_s;
  $("#screen").classList.remove("curtained");
  page.step(time_s - start_s);
  const layers = page.scene?.() ?? markedLayers();
  const text = JSON.stringify(layers);
  if (text !== last) news.scenes.push([time_s, layers]);
  last = text;
}

const changed = () => (spoilt ||= expected !== undefined && geometry() !== expected);

function curtain(time_s) {
  if ($(".curtained")) return;
  cancelAnimationFrame(request);
  $("#screen").classList.add("curtained");
  for (const video of all("video")) video.pause();
  news.scenes.push([time_s, []]);
}

function run(stamp) {
  request = requestAnimationFrame(run);
  // Once the window has been zoomed, moved or resized, nothing more is shown or logged.
  if (page.done || changed()) curtain(stamp / 1000);
  else step(stamp / 1000);
  if (frame_s - start_s > FOCUSING_S && document.hasFocus() !== focused) {
    focused = !focused;
    log(focused ? "focus_back" : "focus_lost");
  }
}

// A button goes away when it is pressed, so a second click would hit what has come in its place.
// A key has no place, so it is near only to another key.
function isDouble(x, y) {
  if (!lastButton || frame_s - lastButton.time_s >= DOUBLE_CLICK_S) return false;
  return Math.hypot(x - lastButton.x, y - lastButton.y) < DOUBLE_CLICK_PX;
}

listen({
  onKey: (key) => news.keys.push(key),
  onPageKey: (key) => start_s !== undefined && page.key?.(key),
  onDrag: (target, isSideways) => start_s !== undefined && page.drag?.(target, isSideways),
  onMove: (x, y) => (pointer = [x, y]),
  onClick(target, x, y, stamp) {
    if (start_s === undefined || isDouble(x, y)) return;
    const region = target.closest("[data-region]")?.dataset.region ?? "";
    const stimulus = target.closest("[data-stimulus]")?.dataset.stimulus;
    if (target.closest(BUTTONS)) lastButton = { x, y, time_s: frame_s };
    const control = page.click(region, target);
    log("click", { region, stimulus, control, x, y }, stamp / 1000);
  },
});

async function load(spec) {
  await Promise.allSettled(FONTS.map((font) => document.fonts.load(font)));
  return import(spec.script);
}

const site = {
  now,
  step,
  // Makes the page behind a curtain, with every picture loaded. Nothing moves until `start`.
  async build(spec) {
    page = await (await load(spec)).build(spec, log);
    start_s = last = expected = spoilt = lastButton = undefined;
    news = { scenes: [], events: [], keys: [] };
    return page.content ?? spec.viewport;
  },
  // Puts the element that the module's `surround(spec)` makes alone in the window, to be photographed.
  async surround(spec) {
    const element = await (await load(spec)).surround(spec);
    document.documentElement.lang = spec.language;
    document.body.style.setProperty("--direction", spec.direction);
    document.documentElement.style.overflow = "visible";
    document.body.replaceChildren(element);
    await Promise.all(all("img").map((picture) => picture.decode()));
    return partsOf(element);
  },
  layout: () => page.layout(),
  unroll() {
    $("#screen").classList.replace("curtained", "unrolled");
  },
  start() {
    expected = geometry();
    $("#scroller").focus({ preventScroll: true });
    request = requestAnimationFrame(run);
  },
  // All that happened since the last call, as JSON, which crosses to Python far faster than objects do.
  drain(notice = "", stop = false) {
    if (stop) curtain(now());
    if ($("#notice").textContent !== notice) $("#notice").textContent = notice;
    const report = { ...news, pointer, done: Boolean(page.done), spoilt: changed() };
    news = { scenes: [], events: [], keys: [] };
    return JSON.stringify(report);
  },
};
Object.assign(window, { site });
