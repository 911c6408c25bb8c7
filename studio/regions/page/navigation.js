// Which stimulus is shown, and which frame of it. The address keeps both, for a reload or a second tab.

import { place, rememberPlace } from "../common/drafts.js";
import { OUTLINE } from "./ads.js";
import { leaveField } from "./controls.js";
import { endPolygon, giveUp, isDragging, isInPolygon, removeCorner } from "./gestures.js";
import { shownStretches } from "./keyframes.js";
import { reveal } from "./list.js";
import { proposals } from "./proposals.js";
import { ELEMENTS, frameAt, onChange, state, step, stimulus, update } from "./state.js";
import { goToFrame, loadVideo, pause } from "./timeline.js";

// Browsers refuse to change the address for every frame that is played.
const REMEMBER_AFTER_MS = 100;
let timer;

const indexOf = (id) => state.stimuli.findIndex((one) => one.id === id);

async function show(index, frame = 0) {
  pause();
  const one = state.stimuli[index];
  const element = state.element === OUTLINE && one.role !== "page" ? ELEMENTS[0] : state.element;
  if (one.role === "slots") Object.assign(state, { tool: "rectangle", drawingTool: "rectangle" });
  Object.assign(state, {
    index,
    frames: [0],
    frame: 0,
    shots: null,
    selected: -1,
    proposed: null,
    refusal: "",
    element,
  });
  giveUp();
  reveal(index);
  rememberPlace({ on: one.id, frame: frame || null });
  if (one.role === "video") await loadVideo(one, frame);
}

// Whatever is being drawn or typed belongs to the stimulus that is left.
export async function openAt(index, frame = 0) {
  if (!state.stimuli[index] || index === state.index || isDragging()) return;
  endPolygon();
  leaveField();
  await show(index, frame);
}

export const open = (id) => openAt(indexOf(id));

export async function openProposed(index) {
  await openAt(index);
  const [first] = index === state.index ? proposals() : [];
  if (first) goToFrame(frameAt(shownStretches(first.region)[0][0]));
}

// After the list has changed, stays on the stimulus that was `shown`, or goes to the one in the address.
export function findPlace(shown) {
  const index = indexOf(shown ? shown.id : place("on"));
  if (shown && state.stimuli[index]?.stamp === shown.stamp) return update({ index });
  if (index >= 0) return show(index, shown ? state.frame : Math.trunc(Number(place("frame"))) || 0);
  return show(Math.min(state.index, state.stimuli.length - 1));
}

// `way` is "undo" or "redo". It shows the place that changes.
export function travel(way) {
  if (isInPolygon()) return way === "undo" && removeCorner();
  const count = state.markings.get(stimulus().id)?.regions.length;
  const entry = step(way);
  if (!entry) return undefined;
  const index = indexOf(entry.id);
  if (index >= 0 && index !== state.index) return show(index, entry.frame);
  const isSameList = count === state.markings.get(stimulus().id)?.regions.length;
  return update({
    selected: isSameList ? state.selected : -1,
    frame: Math.min(entry.frame, state.frames.length - 1),
  });
}

export function startNavigation() {
  onChange(() => {
    clearTimeout(timer);
    if (state.frames.length > 1) {
      timer = setTimeout(() => rememberPlace({ frame: state.frame || null }), REMEMBER_AFTER_MS);
    }
  });
}
