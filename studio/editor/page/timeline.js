// Moving through a video, and the keyframes of the selected region.

import { clamp, placeAt, setPlace } from "./geometry.js";
import { $, change, make, now, onChange, selected, state, stimulus, update } from "./state.js";

let playing = null;

export const goToFrame = (frame) => update({ frame: clamp(frame, 0, state.frames.length - 1) });
const frameAt = (time) => Math.max(0, state.frames.findLastIndex((start) => start <= time + 1e-4));

function pause() {
  playing = null;
  $("play").textContent = "Play";
}

function play() {
  if (playing) return pause();
  const from = state.frame === state.frames.length - 1 ? 0 : now();
  const run = (playing = { index: state.index, startedMs: performance.now() });
  $("play").textContent = "Pause";
  const advance = () => {
    if (playing !== run) return;
    if (state.index !== run.index) return pause();
    if ($("picture").complete) goToFrame(frameAt(from + (performance.now() - run.startedMs) / 1000));
    if (state.frame === state.frames.length - 1) return pause();
    requestAnimationFrame(advance);
  };
  goToFrame(frameAt(from));
  advance();
}

function toggleHidden(next) {
  const region = next.regions[state.selected];
  const { points, visible } = placeAt(region, now());
  if (!region.keyframes.length) Object.assign(region, { points: [], keyframes: [{ time_s: 0, points, visible }] });
  setPlace(region, now(), points, !visible);
}

const isHere = (keyframe) => frameAt(keyframe.time_s) === state.frame;

function deleteKeyframe(next) {
  const region = next.regions[state.selected];
  region.keyframes.splice(region.keyframes.findIndex(isHere), 1);
}

function draw() {
  $("timeline").hidden = $("video-keys").hidden = stimulus().role !== "video";
  const last = state.frames.length - 1;
  const keyframes = selected()?.keyframes ?? [];
  Object.assign($("frame"), { max: last, value: state.frame });
  $("time").value = `${now().toFixed(2)} s`;
  $("hide").disabled = !selected();
  $("hide").textContent = selected() && !placeAt(selected(), now()).visible ? "Show from here" : "Hide from here";
  $("unkey").disabled = keyframes.length < 2 || !keyframes.some(isHere);
  const marks = keyframes.map(({ time_s: time, visible }) => {
    const title = `Keyframe at ${time.toFixed(2)} s`;
    const mark = make("button", { title, className: visible ? "" : "unseen", onclick: () => goToFrame(frameAt(time)) });
    mark.style.left = `${(100 * frameAt(time)) / Math.max(last, 1)}%`;
    return mark;
  });
  $("keyframes").replaceChildren(...marks);
}

export function startTimeline() {
  $("frame").addEventListener("input", () => goToFrame(Number($("frame").value)));
  for (const id of ["sheet", "track"]) $(id).addEventListener("pointerdown", pause);
  $("play").addEventListener("click", play);
  $("hide").addEventListener("click", () => change(toggleHidden));
  $("unkey").addEventListener("click", () => change(deleteKeyframe));
  onChange(draw);
}
