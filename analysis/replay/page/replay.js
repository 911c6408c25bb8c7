// Keeps the time, and asks the server for the picture of that moment as often as it can answer.

import { drawCharts, element } from "./charts.js";

const $ = (selector) => document.querySelector(selector);
const OVERLAYS = ["gaze", "attention", "regions"];
const STEP_S = 0.04;

let opening, entries, clip, moveCharts, audio, sound, speaker;
let time = 0;
// While playing: the clock's reading, and the time in the clip, when it last started.
let started = null;
let [drawing, stale, outlined, requests] = [false, false, null, 0];

async function get(route, query = {}) {
  const response = await fetch(`${route}?${new URLSearchParams(query)}`).catch(() => {
    throw new Error("adgaze has stopped. Run `adgaze replay` again.");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

const json = async (route, query) => (await get(route, query)).json();
const tell = (notes) => $("#notes").replaceChildren(...notes.map((note) => element("p", {}, note)));

function fail(error) {
  play(false);
  $("h2").textContent = clip?.caption ?? "";
  tell([error.message]);
}

function clock(seconds) {
  const tenths = Math.floor(seconds * 10 + 1e-6);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

async function draw() {
  stale = true;
  delete $("#frame").dataset.time;
  if (drawing || !clip) return;
  drawing = true;
  try {
    while (stale) {
      stale = false;
      const [canvas, { query, size_px }, time_s] = [$("#frame"), clip, time];
      const fitted = Math.min(canvas.clientWidth, (canvas.clientHeight * size_px[0]) / size_px[1]);
      // In steps, so that resizing the window does not have every picture scaled anew.
      const width_px = Math.ceil((fitted * devicePixelRatio) / 160) * 160;
      const overlays = Object.fromEntries(OVERLAYS.map((name) => [name, $(`#${name}`).checked]));
      const response = await get("frame", { ...query, ...overlays, time_s, width_px });
      const picture = await createImageBitmap(await response.blob());
      Object.assign(canvas, { width: picture.width, height: picture.height });
      canvas.getContext("2d").drawImage(picture, 0, 0);
      picture.close();
      const state = JSON.stringify([query, response.headers.get("Outlined")]);
      if (state !== outlined) tell(await json("notes", query));
      outlined = state;
      if (!stale) Object.assign(canvas.dataset, query, { time: time_s });
    }
  } catch (error) {
    fail(error);
  }
  drawing = false;
}

function show(wanted) {
  time = Math.min(Math.max(wanted, 0), clip.duration_s);
  $("#scrubber").value = time;
  $("#clock").value = `${clock(time)} / ${clock(clip.duration_s)}`;
  moveCharts(time);
  draw();
}

function seek(wanted) {
  show(wanted);
  if (started) play(true);
}

async function sounding(run) {
  audio ??= new AudioContext();
  sound ??= get("sound", clip.query).then(async (response) => {
    const samples = new Float32Array(await response.arrayBuffer());
    const buffer = audio.createBuffer(1, samples.length, opening.sound_hz);
    buffer.copyToChannel(samples, 0);
    return buffer;
  });
  const buffer = await sound;
  if (started !== run) return;
  speaker = new AudioBufferSourceNode(audio, { buffer });
  speaker.connect(audio.destination);
  speaker.start(0, run.time + (performance.now() - run.at) / 1000);
}

function play(on) {
  speaker?.stop();
  speaker = null;
  const run = (started = on ? { at: performance.now(), time, speed: Number($("#speed").value) } : null);
  $("#play").textContent = on ? "Pause" : "Play";
  if (!on) return;
  if (clip.sound && $("#sound").checked && run.speed === 1) sounding(run).catch(fail);
  requestAnimationFrame(function tick() {
    if (started !== run) return;
    show(run.time + (run.speed * (performance.now() - run.at)) / 1000);
    if (time < clip.duration_s) requestAnimationFrame(tick);
    else play(false);
  });
}

function toggle() {
  if (!started && time >= clip.duration_s) show(0);
  play(!started);
}

async function openClip(who, entry) {
  const [request, query] = [++requests, { who, clip: entry.name }];
  play(false);
  $("h2").textContent = "Loading…";
  const details = await json("details", query);
  if (request !== requests) return;
  [clip, sound] = [{ ...details, query, entry }, null];
  for (const button of document.querySelector("nav").querySelectorAll("button")) {
    button.ariaCurrent = String(button.value === entry.name);
  }
  $("nav [aria-current=true]").scrollIntoView({ block: "nearest" });
  $("h2").textContent = clip.caption;
  $("#audible").hidden = !clip.sound;
  $("#scrubber").max = clip.duration_s;
  moveCharts = drawCharts($("#charts"), clip, seek);
  show(0);
}

// Stays with the same trial, or else the same stimulus, where this viewer has it.
async function openViewer(who, name, stimulus) {
  const request = ++requests;
  play(false);
  $("h2").textContent = "Loading…";
  const listed = await json("entries", { who });
  if (request !== requests) return;
  entries = listed;
  const items = entries.flatMap((entry, at) => [
    ...(entry.group === entries[at - 1]?.group ? [] : [element("h3", {}, entry.group)]),
    element("button", { value: entry.name, title: entry.name, onclick: () => openClip(who, entry).catch(fail) }, entry.title),
  ]);
  $("nav").replaceChildren(...items);
  const showing = entries.filter((entry) => !stimulus || entry.stimuli.includes(stimulus));
  await openClip(who, showing.find((entry) => entry.name === name) ?? showing[0] ?? entries[0]);
}

async function start() {
  opening = await json("opening");
  $("h1").textContent = opening.title;
  document.title = `Replay: ${opening.title}`;
  $("#simulated").hidden = !opening.simulated;
  $("#who").append(...opening.people.map((id) => new Option(id || "Everyone", id)));
  $("#who").value = opening.who;
  for (const name of OVERLAYS) Object.assign($(`#${name}`), { checked: opening.overlays[name], onchange: draw });
  await openViewer(opening.who, opening.clip);
  $("#who").onchange = () => openViewer($("#who").value, clip.entry.name, clip.entry.stimuli[0]).catch(fail);
  $("#play").onclick = $("#frame").onclick = toggle;
  $("#speed").onchange = $("#sound").onchange = () => seek(time);
  $("#scrubber").oninput = () => seek($("#scrubber").valueAsNumber);
  new ResizeObserver(draw).observe($("#stage"));
  document.onkeydown = (event) => {
    if (event.target instanceof HTMLSelectElement || event.altKey || event.ctrlKey || event.metaKey) return;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (direction) seek(time + direction * (event.shiftKey ? 1 : STEP_S));
    else if (event.key === " " && !document.activeElement.matches("[type=checkbox]")) toggle();
    else return;
    event.preventDefault();
  };
}

start().catch(fail);
