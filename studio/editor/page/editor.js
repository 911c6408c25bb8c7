// Puts the editor together: the list of stimuli, the tools and the keyboard.

import { toggleAd } from "./ad_panel.js";
import { OUTLINE } from "./ads.js";
import { endPolygon, nudge, startCanvas } from "./canvas.js";
import { reveal, startList } from "./list.js";
import { accept, propose, regionName, remove, startPanel } from "./panel.js";
import { $, ELEMENTS, canStep, leaveField, load, onChange, report, request, save, selected, state, step, stimulus, update } from "./state.js";
import { goToFrame, startTimeline } from "./timeline.js";

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const HINTS = {
  rectangle: "Drag to draw. Click a region to select it.",
  ellipse: "Drag to draw. Click a region to select it.",
  polygon: "Click each corner. Click the first again, or press Enter, to close it. Esc gives up.",
  move: "Drag a region, or one of its corners.",
};
let drawingTool = state.tool;

async function open(index) {
  if (!state.stimuli[index]) return;
  leaveField(); // a field that is being typed in belongs to the stimulus that we leave
  update({ index, frames: [0], frame: 0, selected: -1, proposed: null });
  reveal(index);
  if (state.element === OUTLINE && stimulus().role !== "page") chooseElement(ELEMENTS[0]);
  if (stimulus().role !== "video") return;
  const frames = await request(`frames/${index}`);
  if (index === state.index) update({ frames });
}

function travel(way) {
  const index = step(way);
  if (index === state.index) update({ selected: -1 });
  else open(index);
}

function chooseTool(tool) {
  if (tool !== "move") drawingTool = tool;
  // An ad's outline is a rectangle, so another shape is meant for a region.
  if (state.element === OUTLINE && ["ellipse", "polygon"].includes(tool)) update({ element: ELEMENTS[0] });
  update(tool === "move" ? { tool } : { tool, selected: -1 });
}

function chooseElement(element) {
  if (!element || (element === OUTLINE && stimulus().role !== "page")) return;
  update({ element, tool: element === OUTLINE ? "rectangle" : drawingTool, selected: -1 });
}

function hint() {
  if (state.proposed?.regions.length) return "The dashed regions are proposals. Accept them all, or click those you want.";
  if (state.proposed) return "The PDF gives no further regions for this page. Draw them by hand.";
  if (state.element === OUTLINE && state.tool !== "move") return "Drag around an ad that takes part of the page. Regions inside it are that ad's.";
  const onVideo = " A region starts at the frame where you draw it. Move it on a later frame, and it glides there.";
  return HINTS[state.tool] + (stimulus().role === "video" ? onVideo : "");
}

function draw() {
  $("outline").hidden = stimulus().role !== "page";
  $("hint").textContent = hint();
  for (const button of [$("undo"), $("redo")]) button.disabled = !canStep(button.id);
  for (const button of $("tools").querySelectorAll("button")) button.ariaPressed = String(button.dataset.tool === state.tool);
  for (const button of $("elements").querySelectorAll("button")) {
    button.ariaPressed = String(button.dataset.element === state.element);
  }
  $("own").ariaPressed = String($("own").value.trim() === state.element);
}

function commandFor({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  const name = key.toLowerCase();
  const typing = document.activeElement.matches("input:not([type])");
  if (document.activeElement.matches("select")) return undefined;
  const keep = () => {
    leaveField();
    save();
  };
  if (altKey) return undefined;
  if (ctrlKey || metaKey) {
    const history = { z: () => travel(shiftKey ? "redo" : "undo"), y: () => travel("redo") };
    return { s: keep, ...(typing ? {} : history) }[name];
  }
  const always = { pagedown: () => open(state.index + 1), pageup: () => open(state.index - 1) };
  if (typing) return { ...always, enter: leaveField }[name];
  if (ARROWS[name] && selected()) return () => nudge(ARROWS[name].map((way) => way * (shiftKey ? 10 : 1)));
  const removeSelected = () => selected() && remove(state.selected);
  return {
    ...always,
    ...Object.fromEntries(ELEMENTS.map((element, i) => [i + 1, () => chooseElement(element)])),
    4: () => chooseElement(OUTLINE),
    r: () => chooseTool("rectangle"),
    e: () => chooseTool("ellipse"),
    p: () => chooseTool("polygon"),
    v: () => chooseTool("move"),
    a: toggleAd,
    g: propose,
    enter: document.activeElement.matches("button") ? undefined : () => endPolygon(true) || accept(),
    escape: () => endPolygon(false) || update({ selected: -1, proposed: null }),
    delete: removeSelected,
    backspace: removeSelected,
    ",": () => goToFrame(state.frame - 1),
    ".": () => goToFrame(state.frame + 1),
  }[name];
}

async function finish() {
  if (!(await save())) return;
  await request("finish", {}).catch(() => {}); // all is saved, whether or not adgaze still listens
  document.body.className = "finished";
  document.body.replaceChildren("The regions are saved. You can close this tab.");
}

async function start() {
  const { title, moved, aside } = await load();
  const lost = aside.length ? ` What was marked on ${aside.join(", ")} is no longer found, and has to be marked again if it is still there.` : "";
  const markings = moved === 1 ? "1 marking" : `${moved} markings`;
  Object.assign($("moved"), { hidden: !moved, textContent: `Pages have moved since they were marked. ${markings} went with them.${lost}` });
  document.title = $("title").textContent = `${title}: regions`;
  startList(open);
  [startPanel, startTimeline, startCanvas].forEach((part) => part());
  onChange(draw);
  for (const way of ["undo", "redo"]) $(way).addEventListener("click", () => travel(way));
  $("save").addEventListener("click", save);
  $("done").addEventListener("click", finish);
  for (const button of $("tools").querySelectorAll("button")) button.addEventListener("click", () => chooseTool(button.dataset.tool));
  for (const button of $("elements").querySelectorAll("button")) {
    button.addEventListener("click", () => chooseElement(button.dataset.element));
  }
  for (const type of ["click", "change"]) $("own").addEventListener(type, () => chooseElement(regionName($("own").value)));
  // A button that kept the focus after a click would take the next Enter for itself.
  addEventListener("click", ({ detail, target }) => {
    if (detail && target instanceof Element) target.closest("button")?.blur();
  });
  addEventListener("keydown", (event) => {
    const command = event.key && commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
  await open(0);
}

start().catch((error) => report(error.message, true));
