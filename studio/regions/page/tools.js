// The bar of tools, and the line under the picture that says what to do next.

import { keepTyped } from "../common/drafts.js";
import { OUTLINE } from "./ads.js";
import { isBeingFollowed } from "./following.js";
import { isInPolygon, takeTool } from "./gestures.js";
import { isFollowed, placeAt } from "./keyframes.js";
import { travel } from "./navigation.js";
import { nameProblem, regionName } from "./panel.js";
import { proposals } from "./proposals.js";
import {
  $,
  ELEMENTS,
  canStep,
  isOfSlots,
  now,
  onChange,
  refuse,
  selected,
  state,
  stimulus,
  update,
} from "./state.js";

const OTHER_SHAPES = ["ellipse", "polygon"];
const buttonsOf = (id) => [...$(id).querySelectorAll("button")];

export function chooseTool(tool) {
  if (isOfSlots() && OTHER_SHAPES.includes(tool)) return;
  takeTool(tool);
  // An ad's outline is a rectangle, so another shape is meant for a region.
  if (state.element === OUTLINE && OTHER_SHAPES.includes(tool)) update({ element: ELEMENTS[0] });
}

export function chooseElement(element) {
  if (element === OUTLINE && stimulus().role !== "page") return;
  takeTool(element === OUTLINE ? "rectangle" : state.drawingTool);
  update({ element, refusal: "" });
}

function chooseOwnName() {
  const typed = $("own").value;
  if (!nameProblem(typed)) chooseElement(regionName(typed));
  else if (typed.trim()) refuse(nameProblem(typed));
}

function videoHint(region) {
  if (!placeAt(region, now()).visible) {
    return "The region is hidden here. If the object can be seen, press H and move the region onto it.";
  }
  if (isFollowed(region) || isBeingFollowed(region)) {
    return "Where it is off the object, drag it back on. It then follows again, on both sides.";
  }
  return "Press F to follow the object. Or move the region on a later frame, and it glides there.";
}

function hint() {
  if (isInPolygon()) {
    return "Click the first corner again, or press Enter, to close it. Backspace takes a corner back, and Esc gives up.";
  }
  if (proposals().length) {
    return "The dashed regions are proposals. Click those you want, or press Enter to accept them all.";
  }
  if (selected() && stimulus().role === "video") return videoHint(selected());
  if (state.tool === "move") return "Drag a region, or one of its corners.";
  if (isOfSlots()) {
    return "Drag a rectangle over each place where an ad is to go. Regions are drawn on the ads themselves.";
  }
  if (state.element === OUTLINE) {
    return "Drag around an ad that takes part of the page. Regions inside it are that ad's.";
  }
  if (state.tool === "polygon") return "Click each corner.";
  return selected()
    ? "Drag it to move it, or click it to reshape it. To draw inside it, press Esc first."
    : "Drag to draw. Click a region to select it.";
}

function draw() {
  const problem = state.refusal || state.saveProblem;
  $("hint").textContent = problem || hint();
  $("hint").className = problem ? "problem" : "";
  $("outline").hidden = stimulus().role !== "page";
  $("undo").disabled = !canStep("undo") && !isInPolygon();
  $("redo").disabled = !canStep("redo");
  $("elements").hidden = isOfSlots();
  for (const one of buttonsOf("tools")) {
    one.ariaPressed = String(one.dataset.tool === state.tool);
    one.hidden = isOfSlots() && OTHER_SHAPES.includes(one.dataset.tool);
  }
  for (const one of buttonsOf("elements")) one.ariaPressed = String(one.dataset.element === state.element);
  $("own").classList.toggle("chosen", $("own").value.trim() === state.element);
}

export function startTools() {
  keepTyped($("own"), "regions/own-name");
  for (const way of ["undo", "redo"]) $(way).addEventListener("click", () => travel(way));
  for (const one of buttonsOf("tools")) one.addEventListener("click", () => chooseTool(one.dataset.tool));
  for (const one of buttonsOf("elements")) {
    one.addEventListener("click", () => chooseElement(one.dataset.element));
  }
  for (const type of ["click", "change"]) $("own").addEventListener(type, chooseOwnName);
  onChange(draw);
}
