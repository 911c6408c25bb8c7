// What Python calls, as window.site. Times are the page's own clock in seconds.
//
// A page is the module that `spec.script` names. Its `build(spec, log)` calls buildScreen, and resolves to:
//   step(time_s)            moves on to this time, counted from the first frame
//   click(region, target)   a click or a button's key; may return the name of the control that took it
//   done                    true once the visit is over
//   key(key)                optional: a key that is meant for the page
//   drag(target, sideways)  optional: to take a drag, returns
//                           { isSideways, move(distance), release(distance, speed) }
//   scene()                 optional: its layers, if they are not simply its marked elements

import { $, all, setText } from "./dom.js";
import { BUTTONS, listen } from "./input.js";
import { markedLayers, partsOf } from "./scene.js";

const FONTS = ["18px Text", "bold 18px Text", "bold 18px Slab", "bold 18px Wide"];
// The time that the window is given to come to the front.
const FOCUSING_S = 0.5;
// As in experiment/slips.py: a second click this soon and this near is half of a double click.
const DOUBLE_CLICK_S = 0.55;
const DOUBLE_CLICK_PX = 50;
const now = () => performance.now() / 1000;
const geometry = () =>
  [innerWidth, innerHeight, devicePixelRatio, visualViewport.scale, screenX, screenY].join();

const emptyReport = () => ({ scenes: [], events: [], keys: [] });

let page;
// The times of the page's first frame and of its latest.
let start_s, frame_s;
// As JSON.
let lastScene;
// The window's geometry when the page started, and whether it has changed since.
let startingGeometry, spoilt;
let frameRequest;
let pointer = null;
let focused = true;
let lastButton = null;
// What Python has not fetched yet.
let pending = emptyReport();

const log = (event, details = {}, time_s = frame_s) => pending.events.push([time_s, event, details]);

// One frame. Tests call it with times of their own.
function step(time_s) {
  frame_s = time_s;
  start_s ??= time_s;
  $("#screen").classList.remove("curtained");
  page.step(time_s - start_s);
  const layers = page.scene?.() ?? markedLayers();
  const text = JSON.stringify(layers);
  if (text !== lastScene) pending.scenes.push([time_s, layers]);
  lastScene = text;
}

function isSpoilt() {
  spoilt ||= startingGeometry !== undefined && geometry() !== startingGeometry;
  return spoilt;
}

function curtain(time_s) {
  if ($(".curtained")) return;
  cancelAnimationFrame(frameRequest);
  $("#screen").classList.add("curtained");
  for (const video of all("video")) video.pause();
  pending.scenes.push([time_s, []]);
}

function run(stamp) {
  frameRequest = requestAnimationFrame(run);
  // Once the window has been zoomed, moved or resized, nothing more is shown or logged.
  if (page.done || isSpoilt()) curtain(stamp / 1000);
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
  onKey: (key) => pending.keys.push(key),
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
    const module = await load(spec);
    page = await module.build(spec, log);
    start_s = lastScene = startingGeometry = spoilt = lastButton = undefined;
    pending = emptyReport();
    return page.content ?? spec.viewport;
  },
  // Puts the element that the module's `surround(spec)` makes alone in the window, to be photographed.
  async surround(spec) {
    const module = await load(spec);
    const element = await module.surround(spec);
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
    startingGeometry = geometry();
    $("#scroller").focus({ preventScroll: true });
    frameRequest = requestAnimationFrame(run);
  },
  // All that happened since the last call, as JSON, which crosses to Python far faster than objects do.
  drain(notice = "", stop = false) {
    if (stop) curtain(now());
    setText($("#notice"), notice);
    const report = { ...pending, pointer, done: Boolean(page.done), spoilt: isSpoilt() };
    pending = emptyReport();
    return JSON.stringify(report);
  },
};
Object.assign(window, { site });
