// The picture of the stimulus, as large as the desk and the zoom allow.

import { get } from "../common/api.js";
import { clamp } from "../common/numbers.js";
import { $, onChange, refuse, state, stimulus, update } from "./state.js";

const PADDING_PX = 14;
const MOST_ZOOM = 6;
// So that a small change of zoom fetches no new picture.
const HEIGHT_STEP_PX = 400;
// A picture that is narrower than this, such as a web page, opens as wide as the desk.
const LONG_ASPECT = 0.4;
// Width and height on the screen, in CSS pixels.
export const size = [1, 1];
let asked = { address: "", of: "" };
let shownOf = "";
let wasLong = false;

export const pixels = (point) => point.map((value, axis) => value * size[axis]);
export const apart = (a, b) => Math.hypot((a[0] - b[0]) * size[0], (a[1] - b[1]) * size[1]);

// It names the file's stamp, so the browser may keep it.
export const pictureAddress = ({ id, stamp }, frame, height) =>
  `picture?${new URLSearchParams({ on: id, stamp, frame, height })}`;

export function pointOf(event) {
  const box = $("picture").getBoundingClientRect();
  return [
    clamp((event.clientX - box.left) / box.width, 0, 1),
    clamp((event.clientY - box.top) / box.height, 0, 1),
  ];
}

// While one picture loads no other is asked for, so dragging through a video never builds a queue.
function fetchPicture() {
  const height = Math.ceil((size[1] * devicePixelRatio) / HEIGHT_STEP_PX) * HEIGHT_STEP_PX;
  const wanted = {
    address: pictureAddress(stimulus(), state.frame, height),
    of: stimulus().id + stimulus().stamp,
  };
  if (wanted.address !== asked.address && $("picture").complete) {
    asked = wanted;
    $("picture").src = wanted.address;
  }
  // Regions must never be drawn over the picture of another stimulus.
  $("picture").style.visibility = shownOf === wanted.of ? "" : "hidden";
}

function draw() {
  if (!$("desk").clientHeight) return;
  const { aspect } = stimulus();
  const room = $("desk").getBoundingClientRect();
  const fitting = Math.min(room.height - 2 * PADDING_PX, (room.width - 2 * PADDING_PX) / aspect);
  const isLong = aspect < LONG_ASPECT;
  // Less a scroll bar.
  const filling = Math.floor((room.width - 3 * PADDING_PX) / aspect / fitting);
  $("zoom").max = Math.max(MOST_ZOOM, 2 * filling);
  if (isLong !== wasLong) $("zoom").value = isLong ? filling : 1;
  wasLong = isLong;
  size[1] = Math.max(Math.floor(fitting * $("zoom").valueAsNumber) - 1, 1);
  size[0] = size[1] * aspect;
  for (const id of ["sheet", "overlay"]) {
    Object.assign($(id).style, { width: `${size[0]}px`, height: `${size[1]}px` });
  }
  fetchPicture();
}

// Keeps what is in the middle of the desk there.
function zoom() {
  const desk = $("desk");
  const across = (desk.scrollLeft + desk.clientWidth / 2) / desk.scrollWidth;
  const down = (desk.scrollTop + desk.clientHeight / 2) / desk.scrollHeight;
  update();
  desk.scrollTo(
    across * desk.scrollWidth - desk.clientWidth / 2,
    down * desk.scrollHeight - desk.clientHeight / 2,
  );
}

export function startPicture() {
  $("picture").addEventListener("load", () => {
    shownOf = asked.of;
    if (stimulus()) fetchPicture();
  });
  $("picture").addEventListener("error", async () => {
    const failed = asked.address;
    shownOf = "";
    if (stimulus()) fetchPicture();
    await get(failed).catch(
      (error) => failed === asked.address && refuse(`The picture cannot be shown. ${error.message}`),
    );
  });
  $("zoom").addEventListener("input", zoom);
  new ResizeObserver(() => update()).observe($("desk"), { box: "border-box" });
  onChange(draw);
}
