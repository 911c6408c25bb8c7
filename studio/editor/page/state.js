// What is being edited, its undo history, and saving.

import { OUTLINE, blankMarking, fromFile, keysInUse, misfits, toFile } from "./ads.js";

export const ELEMENTS = ["brand", "pictorial", "text"];

/**
 * The elements of index.html that are more than an HTMLElement.
 * @typedef {Record<"ad" | "brand" | "headline" | "is-ad" | "own" | "frame" | "zoom", HTMLInputElement>
 *   & Record<"undo" | "redo" | "hide" | "unkey", HTMLButtonElement>
 *   & { belongs: HTMLSelectElement, picture: HTMLImageElement, time: HTMLOutputElement }} Controls
 */

/** @type {{ <Id extends keyof Controls>(id: Id): Controls[Id], (id: string): HTMLElement }} */
export const $ = (id) => document.getElementById(id);

// A field that is being typed in gives up its text when it loses the focus.
export function leaveField() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

export const state = {
  stimuli: [],
  ads: new Map(),
  markings: new Map(),
  issues: [], // the ads that participants were given
  index: 0,
  frames: [0], // the time of each frame; a page has one
  frame: 0,
  selected: -1,
  proposed: null,
  tool: "rectangle",
  element: "brand",
};
const listeners = [];
const history = { undo: [], redo: [] };
let version = "";
let unsaved = false;
let saving = Promise.resolve(true);
let timer;
// A refusal stays up until the next change, even if an earlier change is saved meanwhile.
let isRefusalShown = false;

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export const stimulus = () => state.stimuli[state.index];
export const now = () => state.frames[state.frame];
export const markingOf = (id) => state.markings.get(id) ?? blankMarking();
export const marking = () => markingOf(stimulus().id);
export const selected = () => marking().regions[state.selected];
export const labelOf = (region) => (region.ad ? state.ads.get(region.ad).name : region.name);
export const canStep = (way) => history[way].length > 0;
export const onChange = (listener) => listeners.push(listener);

export function colourOf(name) {
  if (name === OUTLINE) return "part";
  return ELEMENTS.includes(name) ? name : "own";
}

export function update(changes = {}) {
  Object.assign(state, changes);
  listeners.forEach((listener) => listener());
}

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function report(text, problem = false) {
  $("status").textContent = text;
  $("status").classList.toggle("problem", problem);
}

export function refuse(reason) {
  isRefusalShown = true;
  report(reason, true);
}

export async function request(address, body) {
  const options = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(address, options).catch(() => {
    throw new Error("adgaze is no longer running. Start `adgaze aoi` again.");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? response.statusText);
  return answer;
}

export async function load() {
  const study = await request("study");
  version = study.version;
  Object.assign(state, { stimuli: study.stimuli, issues: study.issues, ...fromFile(study.regions) });
  if (study.moved) put(marksNow());
  return study;
}

const marksNow = () => ({ ads: state.ads, markings: state.markings });

function put(marks) {
  Object.assign(state, marks);
  unsaved = true;
  isRefusalShown = false;
  report("Saving…");
  clearTimeout(timer);
  timer = setTimeout(save, 400);
}

// Drops what is left empty, and shares the rest with the marks before, so that the history stays small.
function tidy(marks) {
  const inUse = keysInUse(marks);
  for (const key of keysInUse(state)) if (!inUse.has(key)) marks.ads.delete(key);
  for (const [id, next] of marks.markings) {
    if (!(next.ad || next.brand || next.headline || next.regions.length)) marks.markings.delete(id);
    else if (isSame(next, markingOf(id))) marks.markings.set(id, markingOf(id));
  }
}

// One step of the undo history. `edit` gets copies of the current marking and of all marks, and changes them.
// Returns whether the change was allowed.
export function change(edit, changes) {
  const marks = structuredClone(marksNow());
  if (!marks.markings.has(stimulus().id)) marks.markings.set(stimulus().id, blankMarking());
  edit(marks.markings.get(stimulus().id), marks);
  tidy(marks);
  // What a file edited by hand already gets wrong must not stand in the way of mending it.
  const [before, after] = [state, marks].map((one) => misfits(one, state.issues));
  const reason = after.size > before.size && [...after].find((one) => !before.has(one));
  if (reason) refuse(reason);
  else if (!isSame(toFile(marks), toFile(state))) {
    history.undo.push({ index: state.index, marks: marksNow() });
    history.redo = [];
    put(marks);
  }
  update(reason ? {} : changes);
  return !reason;
}

// Undoes or redoes. Returns the place of the stimulus that changed, if any did.
export function step(way) {
  const entry = history[way].pop();
  if (!entry) return undefined;
  history[way === "undo" ? "redo" : "undo"].push({ index: entry.index, marks: marksNow() });
  put(entry.marks);
  return entry.index;
}

// Resolves to whether everything is on disk. Saves queue up, since each needs the last one's version.
export function save() {
  saving = saving.then(async () => {
    try {
      if (unsaved) {
        const regions = toFile(state);
        ({ version } = await request("save", { version, regions }));
        unsaved = !isSame(regions, toFile(state));
      }
      if (!unsaved && !isRefusalShown) report("Saved");
    } catch (error) {
      report(`Not saved. ${error.message}`, true);
    }
    return !unsaved;
  });
  return saving;
}

addEventListener("beforeunload", (event) => {
  if (unsaved) event.preventDefault();
});
