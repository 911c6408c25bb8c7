// What is being edited, and its undo history.

import { OUTLINE, blankMarking, isBlank, keysInUse, misfits } from "./ads.js";
import { differing, isSame, merge } from "./merge.js";

// Taken once, since quitting the studio empties the page while pictures and saves are still on their way.
const elements = new Map([...document.querySelectorAll("main [id]")].map((one) => [one.id, one]));
/** @returns {any} */
export const $ = (id) => elements.get(id);

export const ELEMENTS = ["brand", "pictorial", "text"];

export const state = {
  stimuli: [],
  ads: new Map(),
  markings: new Map(),
  issues: [], // the ads that participants were given
  clashes: [], // the stimuli that two windows changed, until the user has looked at them
  saveProblem: "",
  refusal: "", // why the last change was not made
  index: 0,
  frames: [0], // the time of each frame; a page has one
  frame: 0,
  shots: null, // the first frame of each, once they are found
  selected: -1,
  proposed: null, // from the page's own contents
  pointedAt: -1, // the proposal whose row is under the pointer or has the focus
  logos: [], // each with the places where it was found
  tool: "rectangle",
  drawingTool: "rectangle",
  isMoveLent: false, // the move tool came with a click on a region, and goes with the selection
  element: "brand",
};
const listeners = [];
const history = { undo: [], redo: [] };
// The field whose text is the last step of the history. Each further letter amends that step.
let typingIn = null;

export const stimulus = () => state.stimuli[state.index];
export const isOfSlots = () => stimulus().role === "slots"; // a saved web page, whose regions are places for ads
export const now = () => state.frames[state.frame];
export const frameAt = (time) =>
  Math.max(
    0,
    state.frames.findLastIndex((start) => start <= time + 1e-4),
  );
export const markingOf = (id) => state.markings.get(id) ?? blankMarking();
export const marking = () => markingOf(stimulus().id);
export const marksNow = () => ({ ads: state.ads, markings: state.markings });
export const selected = () => marking().regions[state.selected];
export const labelOf = (region) => (region.ad ? state.ads.get(region.ad).name : region.name);
export const canStep = (way) => history[way].length > 0;
export const onChange = (listener) => listeners.push(listener);
export const refuse = (refusal) => update({ refusal });

export function colourOf(name) {
  if (name === OUTLINE) return "part";
  return ELEMENTS.includes(name) ? name : "own";
}

export function update(changes = {}) {
  Object.assign(state, changes);
  if (state.isMoveLent && state.selected < 0) {
    Object.assign(state, { tool: state.drawingTool, isMoveLent: false });
  }
  if (stimulus()) listeners.forEach((listener) => listener());
}

// Drops what is left empty, and shares the rest with the marks before, so that the history stays small.
function tidy(marks) {
  const inUse = keysInUse(marks);
  for (const key of keysInUse(state)) if (!inUse.has(key)) marks.ads.delete(key);
  for (const [id, next] of marks.markings) {
    if (isBlank(next)) marks.markings.delete(id);
    else if (isSame(next, markingOf(id))) marks.markings.set(id, markingOf(id));
  }
}

// One step of the undo history. `edit` gets copies of a stimulus's marking and of all marks, and changes them.
// `joins` makes it part of the last step. Returns whether the change was allowed.
export function change(edit, changes = {}, { id = stimulus().id, joins = false } = {}) {
  const before = marksNow();
  // Other stimuli's regions are shared, since there may be thousands of keyframes.
  const copied = (map) => new Map([...map].map(([key, one]) => [key, { ...one }]));
  const marks = {
    ads: copied(state.ads),
    markings: copied(state.markings).set(id, structuredClone(markingOf(id))),
  };
  edit(marks.markings.get(id), marks);
  tidy(marks);
  // What a file edited by hand already gets wrong must not stand in the way of mending it.
  const [wrong, wrongAfter] = [before, marks].map((one) => misfits(one, state.issues));
  if (wrongAfter.size > wrong.size) {
    refuse([...wrongAfter].find((one) => !wrong.has(one)));
    return false;
  }
  if (differing(before.ads, marks.ads).length || differing(before.markings, marks.markings).length) {
    const last = history.undo.at(-1);
    if (joins && last?.after.markings === before.markings) last.after = marks;
    else history.undo.push({ id, frame: state.frame, before, after: marks });
    history.redo = [];
    typingIn = null;
    Object.assign(state, marks);
  }
  update({ refusal: "", ...changes });
  return true;
}

function revert(from, to) {
  Object.assign(state, from.markings === state.markings ? to : merge(from, to, marksNow()).marks);
}

// Applies a field's text as it is typed, so that it is saved like any other change. Each letter starts again
// from before the first, so that no half-typed text leaves a trace. `apply` is told whether the text is final.
export function onTyping(field, apply) {
  const take = (isFinal) => {
    if (typingIn === field) {
      const { before, after } = history.undo.pop();
      revert(after, before);
    }
    const steps = history.undo.length;
    typingIn = null;
    apply(field.value.trim(), isFinal);
    if (!isFinal && history.undo.length > steps) typingIn = field;
    update();
  };
  field.addEventListener("input", () => take(false));
  field.addEventListener("change", () => take(true));
  field.addEventListener("blur", () => {
    typingIn = null;
    update();
  });
}

// Undoes or redoes this window's own step, and leaves what others have done since. Returns where it was made.
export function step(way) {
  const entry = history[way].pop();
  if (!entry) return undefined;
  history[way === "undo" ? "redo" : "undo"].push(entry);
  if (way === "undo") revert(entry.after, entry.before);
  else revert(entry.before, entry.after);
  typingIn = null;
  state.refusal = "";
  return entry;
}
