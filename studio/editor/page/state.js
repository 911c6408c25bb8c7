// What is being edited, its undo history, and saving.

export const ELEMENTS = ["brand", "pictorial", "text"];

/**
 * The elements of index.html that are more than an HTMLElement.
 * @typedef {Record<"ad" | "brand" | "headline" | "is-ad" | "own" | "frame" | "zoom", HTMLInputElement>
 *   & Record<"undo" | "redo" | "hide" | "unkey", HTMLButtonElement>
 *   & { picture: HTMLImageElement, time: HTMLOutputElement }} Controls
 */

/** @type {{ <Id extends keyof Controls>(id: Id): Controls[Id], (id: string): HTMLElement }} */
export const $ = (id) => document.getElementById(id);

// A field that is being typed in gives up its text when it loses the focus.
export function leaveField() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

export const state = {
  stimuli: [],
  markings: new Map(),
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

export const stimulus = () => state.stimuli[state.index];
export const now = () => state.frames[state.frame];
export const markingOf = (id) => state.markings.get(id) ?? { ad: "", brand: "", headline: "", regions: [] };
export const marking = () => markingOf(stimulus().id);
export const selected = () => marking().regions[state.selected];
export const colourOf = (name) => (ELEMENTS.includes(name) ? name : "own");
export const canStep = (way) => history[way].length > 0;
export const onChange = (listener) => listeners.push(listener);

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
  Object.assign(state, { stimuli: study.stimuli, markings: new Map(Object.entries(study.markings)) });
  return study;
}

function put(id, next) {
  if (next.ad || next.brand || next.headline || next.regions.length) state.markings.set(id, next);
  else state.markings.delete(id);
  unsaved = true;
  report("Saving…");
  clearTimeout(timer);
  timer = setTimeout(save, 400);
}

// One step of the undo history. `edit` changes a copy of the current marking.
export function change(edit, changes) {
  const next = structuredClone(marking());
  edit(next);
  if (JSON.stringify(next) !== JSON.stringify(marking())) {
    history.undo.push({ index: state.index, marking: marking() });
    history.redo = [];
    put(stimulus().id, next);
  }
  update(changes);
}

// Undoes or redoes. Returns the place of the stimulus that changed, if any did.
export function step(way) {
  const entry = history[way].pop();
  if (!entry) return undefined;
  const { id } = state.stimuli[entry.index];
  history[way === "undo" ? "redo" : "undo"].push({ index: entry.index, marking: markingOf(id) });
  put(id, entry.marking);
  return entry.index;
}

// Resolves to whether everything is on disk. Saves queue up, since each needs the last one's version.
export function save() {
  saving = saving.then(async () => {
    try {
      if (unsaved) {
        const markings = Object.fromEntries(state.markings);
        const sent = JSON.stringify(markings);
        ({ version } = await request("save", { version, markings }));
        unsaved = sent !== JSON.stringify(Object.fromEntries(state.markings));
      }
      if (!unsaved) report("Saved");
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
