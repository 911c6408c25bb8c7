// Space and the arrows work the player, whichever control was used last.

import { byId } from "../common/dom.js";
import { hasClip, seek, timeS, toggle } from "./player.js";

const STEP_S = 0.04;
const LONG_STEP_S = 1;
const SWITCHES = { g: "gaze", a: "attention", r: "regions", s: "sound" };

// Someone who goes to a box or a button with Tab means Space to press it.
let tabbedTo = null;
let isTabbing = false;

function takesSpace(control) {
  return control === tabbedTo && control.matches("[type=checkbox], summary, button:not([aria-current])");
}

function actionOf(event) {
  const stepS = event.shiftKey ? LONG_STEP_S : STEP_S;
  if (event.key === "ArrowLeft") return () => seek(timeS - stepS);
  if (event.key === "ArrowRight") return () => seek(timeS + stepS);
  if (event.key === " " && takesSpace(event.target)) return null;
  if (event.key === " ") return event.repeat ? () => {} : toggle;
  // In a list, letters, Home and End find a choice.
  if (event.target.matches("select")) return null;
  if (event.key === "Home") return () => seek(0);
  if (event.key === "End") return () => seek(Infinity);
  const name = SWITCHES[event.key.toLowerCase()];
  return name ? () => byId(name).click() : null;
}

addEventListener("keydown", (event) => {
  isTabbing = event.key === "Tab";
  const isElsewhere = /** @type {Element} */ (event.target).closest("[type=search], dialog");
  if (isElsewhere || event.altKey || event.ctrlKey || event.metaKey) return;
  const action = actionOf(event);
  if (!action) return;
  // Also while a clip loads, or the key would go to the list of viewers.
  event.preventDefault();
  if (hasClip()) action();
});
addEventListener("focusin", (event) => (tabbedTo = isTabbing ? event.target : null));
addEventListener("pointerdown", () => {
  isTabbing = false;
  tabbedTo = null;
});
