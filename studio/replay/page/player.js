// Keeps the time, and asks the server for the picture of that moment as often as it can answer.

import { get, request, withQuery } from "../common/api.js";
import { notify } from "../common/dialogs.js";
import { byId, callout, fill } from "../common/dom.js";
import { clamp } from "../common/numbers.js";
import { drawCharts } from "./charts.js";
import { keepPlace, opening } from "./place.js";
import { silence, sound } from "./sound.js";

const OVERLAYS = ["gaze", "attention", "regions"];
// In steps, so that resizing the window does not have every picture scaled anew.
const WIDTH_STEP_PX = 160;
const canvas = byId("frame");

let clip = null;
let moveCharts;
export let timeS = 0;
// While playing: the time in the clip, from the browser's clock.
let running = null;
let isDrawing = false;
let isStale = false;

export const isPlaying = () => running !== null;
export const hasClip = () => clip !== null;

function clockText(seconds) {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

async function drawFrame(own) {
  const fittedPx = Math.min(canvas.clientWidth, (canvas.clientHeight * own.size_px[0]) / own.size_px[1]);
  const width_px = Math.ceil((fittedPx * devicePixelRatio) / WIDTH_STEP_PX) * WIDTH_STEP_PX;
  const overlays = Object.fromEntries(OVERLAYS.map((name) => [name, byId(name).checked]));
  const time_s = timeS;
  const response = await request(withQuery("frame", { ...own.query, ...overlays, time_s, width_px }));
  const picture = await createImageBitmap(await response.blob());
  const outlined = response.headers.get("Outlined");
  const notes = outlined === own.outlined ? null : await get("notes", own.query);
  // Another clip may have been opened meanwhile, under whose name this picture must not stand.
  if (own === clip) {
    Object.assign(canvas, { width: picture.width, height: picture.height });
    canvas.getContext("2d").drawImage(picture, 0, 0);
    if (notes) {
      fill(
        byId("notes"),
        notes.map((note) => callout("warning", note)),
      );
    }
    own.outlined = outlined;
    if (!isStale) Object.assign(canvas.dataset, own.query, { time: time_s });
  }
  picture.close();
}

async function draw() {
  isStale = true;
  delete canvas.dataset.time;
  if (isDrawing) return;
  isDrawing = true;
  while (isStale && clip) {
    isStale = false;
    const own = clip;
    await drawFrame(own).catch((error) => own === clip && own.failed(error));
  }
  isDrawing = false;
}

function show(wantedS) {
  timeS = clamp(wantedS, 0, clip.duration_s);
  byId("scrubber").value = timeS;
  byId("scrubber").ariaValueText = clockText(timeS);
  byId("clock").textContent = `${clockText(timeS)} / ${clockText(clip.duration_s)}`;
  keepPlace({ time_s: timeS.toFixed(3) });
  moveCharts(timeS);
  draw();
}

export function seek(wantedS) {
  show(wantedS);
  if (running) play(true);
}

export function play(isOn) {
  silence();
  const fromS = timeS;
  const sinceMs = performance.now();
  const speed = Number(byId("speed").value);
  const nowS = () => fromS + (speed * (performance.now() - sinceMs)) / 1000;
  running = isOn ? nowS : null;
  byId("play").textContent = isOn ? "Pause" : "Play";
  if (!isOn) return;
  if (clip.sound_hz && byId("sound").checked && speed === 1) {
    sound(clip, nowS).catch((error) => notify(`There is no sound. ${error.message}`, "warning"));
  }
  requestAnimationFrame(function tick() {
    if (running !== nowS) return;
    show(nowS());
    if (timeS < clip.duration_s) requestAnimationFrame(tick);
    else play(false);
  });
}

export function toggle() {
  if (!running && timeS >= clip.duration_s) show(0);
  play(!running);
}

/** The name, the picture and the strips go together, so that none is ever left beside another clip's. */
export function closeClip() {
  play(false);
  clip = null;
  byId("player").hidden = true;
  canvas.width = 0;
  delete canvas.dataset.time;
  for (const part of [byId("whose"), document.querySelector("h1"), byId("charts"), byId("notes")]) fill(part);
}

/** `opened` is the server's details, with its `query`, `whose`, `title`, and `failed` for a frame's error. */
export function openClip(opened, atS) {
  clip = opened;
  byId("player").hidden = false;
  fill(byId("whose"), clip.whose);
  fill(document.querySelector("h1"), clip.title);
  byId("heading").title = `${clip.whose}\n${clip.title}`;
  byId("audible").hidden = !clip.sound_hz;
  byId("scrubber").max = clip.duration_s;
  moveCharts = drawCharts(byId("charts"), clip, seek);
  seek(atS);
}

for (const name of [...OVERLAYS, "sound"]) {
  const box = byId(name);
  if (opening.has(name)) box.checked = opening.get(name) === "true";
  box.onchange = () => {
    keepPlace({ [name]: String(box.checked) });
    seek(timeS);
  };
}
if ([...byId("speed").options].some((option) => option.value === opening.get("speed"))) {
  byId("speed").value = opening.get("speed");
}
byId("speed").onchange = () => {
  keepPlace({ speed: byId("speed").value });
  seek(timeS);
};
byId("play").onclick = canvas.onclick = toggle;
byId("scrubber").oninput = () => seek(byId("scrubber").valueAsNumber);
new ResizeObserver(draw).observe(byId("stage"));
