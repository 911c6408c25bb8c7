// Moving through a video by frames and shots, and what the selected region does in time.

import { get } from "../common/api.js";
import { el } from "../common/dom.js";
import { clamp } from "../common/numbers.js";
import { showList } from "./controls.js";
import { canFollow, correct, followSelected, isBeingFollowed, unfollow } from "./following.js";
import { endPolygon } from "./gestures.js";
import {
  deleteKeyframe,
  isFollowed,
  ownKeyframes,
  placeAt,
  shownStretches,
  toggleHidden,
  unsureStretches,
} from "./keyframes.js";
import { proposals } from "./proposals.js";
import { $, colourOf, frameAt, now, onChange, refuse, selected, state, stimulus, update } from "./state.js";

let playing = null;
let shotsAsked = Promise.resolve();

const lastFrame = () => state.frames.length - 1;
const percentAt = (frame) => (100 * frame) / Math.max(lastFrame(), 1);

export function pause() {
  playing = null;
  $("play").textContent = "Play";
}

export function goToFrame(frame) {
  pause();
  endPolygon();
  update({ frame: clamp(frame, 0, lastFrame()) });
}

export function play() {
  if (playing || !lastFrame()) return pause();
  goToFrame(state.frame === lastFrame() ? 0 : state.frame);
  const run = { from: now(), startedMs: performance.now() };
  playing = run;
  $("play").textContent = "Pause";
  const advance = () => {
    if (playing !== run) return;
    if ($("picture").complete) {
      update({ frame: frameAt(run.from + (performance.now() - run.startedMs) / 1000) });
    }
    if (state.frame === lastFrame()) pause();
    else requestAnimationFrame(advance);
  };
  return advance();
}

// `way` is 1 for the next and -1 for the one before.
const nearest = (frames, way) =>
  way > 0 ? frames.find((one) => one > state.frame) : frames.findLast((one) => one < state.frame);

export const goToShot = (way) => goToFrame(nearest(state.shots ?? [], way) ?? state.frame);

// To the middle of an unsure stretch, where a correction does most. After the last comes the first.
export function goToUnsure(way) {
  const middles = (selected() ? unsureStretches(selected()) : []).map(([start, end]) =>
    Math.floor((frameAt(start) + frameAt(end)) / 2),
  );
  if (middles.length) goToFrame(nearest(middles, way) ?? middles.at(way > 0 ? 0 : -1));
}

export function hideOrShow() {
  if (stimulus().role === "video") correct((region) => toggleHidden(region, now()));
}

// Shots are found for one video at a time, and not for those that were only passed on the way.
export async function loadVideo(one, frame) {
  const isShown = () => stimulus()?.id === one.id && stimulus().stamp === one.stamp;
  const fail = (error) => isShown() && refuse(error.message);
  const frames = await get("frames", { on: one.id }).catch(fail);
  if (!frames || !isShown()) return;
  update({ frames, frame: clamp(frame, 0, frames.length - 1) });
  const findShots = async () => {
    const shots = isShown() && (await get("shots", { on: one.id }));
    if (shots && isShown()) update({ shots });
  };
  shotsAsked = shotsAsked.then(findShots).catch(fail);
}

const ownHere = (region) => ownKeyframes(region).find((frame) => frameAt(frame.time_s) === state.frame);

function band({ classes, first, last, title }) {
  const node = el("i", { class: classes, title });
  Object.assign(node.style, { left: `${percentAt(first)}%`, width: `${percentAt(last - first)}%` });
  return node;
}

function keyframeMark({ frame, time, visible }) {
  const title = `${visible ? "Keyframe at" : "Hidden from"} ${time.toFixed(2)} s`;
  const mark = el("button", {
    title,
    "aria-label": title,
    class: visible ? "" : "unseen",
    onclick: () => goToFrame(frame),
  });
  mark.style.left = `${percentAt(frame)}%`;
  return mark;
}

function drawLanes(region) {
  const frames = lastFrame();
  const bands = (stretches, classes, title) =>
    stretches.map(([start, end]) => ({ classes, title, frames, first: frameAt(start), last: frameAt(end) }));
  const shots = (state.shots ?? []).map((first, at) => {
    const next = state.shots[at + 1] ?? frames + 1;
    const classes = first <= state.frame && state.frame < next ? "current" : "";
    return { classes, title: `Shot ${at + 1}`, frames, first, last: Math.min(next, frames) };
  });
  showList($("shots"), shots, band);
  const offered = proposals().flatMap((one) =>
    bands(shownStretches(one.region), `proposal ${colourOf(one.region.name)}`, "Proposed"),
  );
  const own = region
    ? [
        ...bands(shownStretches(region), colourOf(region.name), "Shown"),
        ...bands(unsureStretches(region), "unsure", "Unsure"),
      ]
    : [];
  showList($("stretches"), [...offered, ...own], band);
  const marks = (region ? ownKeyframes(region) : []).map(({ time_s: time, visible }) => ({
    time,
    visible,
    frames,
    frame: frameAt(time),
  }));
  showList($("keyframes"), marks, keyframeMark);
}

function draw() {
  $("timeline").hidden = stimulus().role !== "video";
  if ($("timeline").hidden) return;
  const region = selected();
  Object.assign($("frame"), {
    max: lastFrame(),
    value: state.frame,
    ariaValueText: `${now().toFixed(2)} seconds`,
  });
  $("time").value = `${now().toFixed(2)} s`;
  const shot = state.shots?.findLastIndex((first) => first <= state.frame);
  $("shot").textContent = state.shots ? `Shot ${shot + 1} of ${state.shots.length}` : "Finding shots…";
  $("follow").disabled = !canFollow(region) || isBeingFollowed(region);
  $("hide").disabled = !region;
  $("hide").firstChild.textContent =
    region && !placeAt(region, now()).visible ? "Show from here" : "Hide from here";
  $("unkey").disabled =
    !region ||
    !ownHere(region) ||
    !ownKeyframes(region).some((frame) => frame.visible && frame !== ownHere(region));
  $("unfollow").hidden = !region || !isFollowed(region) || !canFollow(region);
  const unsure = region ? unsureStretches(region).length : 0;
  $("unsure").hidden = !unsure;
  $("unsure").firstChild.textContent = `${unsure} unsure`;
  drawLanes(region);
}

export function startTimeline() {
  $("frame").addEventListener("input", () => goToFrame($("frame").valueAsNumber));
  for (const id of ["sheet", "track"]) $(id).addEventListener("pointerdown", pause);
  $("play").addEventListener("click", play);
  $("shot-back").addEventListener("click", () => goToShot(-1));
  $("shot-on").addEventListener("click", () => goToShot(1));
  $("follow").addEventListener("click", followSelected);
  $("unfollow").addEventListener("click", unfollow);
  $("unsure").addEventListener("click", () => goToUnsure(1));
  $("hide").addEventListener("click", hideOrShow);
  $("unkey").addEventListener("click", () =>
    correct((region) => deleteKeyframe(region, ownHere(region).time_s)),
  );
  onChange(draw);
}
