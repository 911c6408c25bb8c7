// What Python calls, as window.site. Times are the page's own clock in seconds.

import { loadCreatives } from "./creatives.js";
import { $, all } from "./dom.js";
import { listen } from "./input.js";
import { buildPage } from "./page.js";
import { placeAds } from "./places.js";
import { content, layout, scene } from "./scene.js";
import { Timeline } from "./timeline.js";
import { divideLongWords } from "./words.js";

const FONTS = ["18px Text", "bold 18px Text", "bold 18px Slab", "bold 18px Wide"];
// The time that the window is given to come to the front.
const FOCUSING_S = 0.5;
// As in experiment/slips.py: a second click this soon and this near is half of a double click.
const DOUBLE_CLICK_S = 0.55;
const DOUBLE_CLICK_PX = 50;
const now = () => performance.now() / 1000;
const geometry = () => [innerWidth, innerHeight, devicePixelRatio, visualViewport.scale, screenX, screenY].join();

let timeline, start_s, frame_s, last, expected, spoilt, request, pointer = null;
let focused = true;
let lastButton = null;
let news = { scenes: [], events: [], keys: [] };

const log = (event, details = {}, time_s = frame_s) => news.events.push([time_s, event, details]);

// One frame. Tests call it with times of their own.
function step(time_s) {
  frame_s = time_s;
  start_s ??= time_s;
  $("#screen").classList.remove("curtained");
  timeline.step(time_s - start_s);
  const layers = scene(timeline.missing);
  const text = JSON.stringify(layers);
  if (text !== last) news.scenes.push([time_s, layers]);
  last = text;
}

const changed = () => (spoilt ||= expected !== undefined && geometry() !== expected);

function curtain(time_s) {
  if ($(".curtained")) return;
  cancelAnimationFrame(request);
  $("#screen").classList.add("curtained");
  $("video")?.pause();
  news.scenes.push([time_s, []]);
}

function run(stamp) {
  request = requestAnimationFrame(run);
  // Once the window has been zoomed, moved or resized, nothing more is shown or logged.
  if (timeline.done || changed()) curtain(stamp / 1000);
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
  onMove: (x, y) => (pointer = [x, y]),
  onClick(region, x, y, stamp) {
    if (start_s === undefined || isDouble(x, y)) return;
    if (region === "close" || region === "finish") lastButton = { x, y, time_s: frame_s };
    timeline.clicked.add(region);
    log("click", { region, x, y }, stamp / 1000);
  },
});

const site = {
  now,
  step,
  // Makes the page behind a curtain, with every picture loaded. Nothing moves until `start`.
  async build(spec) {
    await Promise.allSettled(FONTS.map((font) => document.fonts.load(font)));
    buildPage(spec);
    await Promise.all(all("img").map((picture) => picture.decode()));
    // The ads' places depend on the length of the text, and they bring words of their own.
    divideLongWords(spec.hyphenations);
    placeAds(spec);
    divideLongWords(spec.hyphenations);
    timeline = new Timeline(spec, log, await loadCreatives(spec, log));
    start_s = last = expected = spoilt = lastButton = undefined;
    news = { scenes: [], events: [], keys: [] };
    return content();
  },
  layout() {
    timeline.show({ open: true, closable: true, arrived: true }, 0, 0);
    return layout(timeline);
  },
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
    const report = { ...news, pointer, done: Boolean(timeline.done), spoilt: changed() };
    news = { scenes: [], events: [], keys: [] };
    return JSON.stringify(report);
  },
};
Object.assign(window, { site });
