// The keyboard. A key belongs first to a gesture that is under way, then to the control that has the focus.

import { ask } from "../common/dialogs.js";
import { table } from "../common/dom.js";
import { toggleAd } from "./ad_panel.js";
import { OUTLINE } from "./ads.js";
import { isInField, leaveField } from "./controls.js";
import { followSelected } from "./following.js";
import { addInMiddle, endPolygon, giveUp, isDragging, isInPolygon, nudge, removeCorner } from "./gestures.js";
import { nextProposed } from "./logos.js";
import { openAt, openProposed, travel } from "./navigation.js";
import { remove } from "./panel.js";
import { accept, proposals, propose, reject } from "./proposals.js";
import { sync } from "./saving.js";
import { $, ELEMENTS, selected, state, stimulus, update } from "./state.js";
import { goToFrame, goToShot, goToUnsure, hideOrShow, play } from "./timeline.js";
import { chooseElement, chooseTool } from "./tools.js";

const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const FAR = 10;
const KEYS = [
  ["Page Down, Page Up", "Next and previous stimulus"],
  ["1, 2, 3, 4", "Draw brand, pictorial, text or an ad's outline next"],
  ["R, E, P, V", "Rectangle, ellipse, polygon, move"],
  ["I", "Put a region in the middle"],
  ["Arrows, Ctrl+arrows", "Move or resize the selected region; further with Shift"],
  ["Delete", "Remove the selected region"],
  ["A", "This page is an ad, or is none"],
  ["G, Enter, N", "Propose regions; accept all; go to the next proposals"],
  ["Ctrl+Z, Ctrl+Y", "Undo and redo"],
  ["Space", "Play or pause"],
  [", and .", "One frame back and on"],
  ["S, Shift+S", "Next and previous shot"],
  ["F, H", "Follow the selected region; hide or show it from here"],
  ["U, Shift+U", "Next and previous unsure stretch"],
];
const nothing = () => {};
const paging = { pagedown: () => openAt(state.index + 1), pageup: () => openAt(state.index - 1) };

const showKeys = () => ask({ title: "Keys", body: table(["Key", "Does"], KEYS), yes: null });

function arrowCommand([x, y], { shiftKey, ctrlKey, metaKey }) {
  const far = shiftKey ? FAR : 1;
  if (document.activeElement.matches("input[type=range]") || isInPolygon()) return undefined;
  if ($("stimuli").contains(document.activeElement)) return () => openAt(state.index + x + y);
  if (selected()) return () => nudge([x * far, y * far], ctrlKey || metaKey);
  return x && stimulus().role === "video" ? () => goToFrame(state.frame + x * far) : undefined;
}

function escape() {
  if (selected()) update({ selected: -1, refusal: "" });
  else reject(proposals().filter(({ key }) => !key));
}

function shortcut(name, way) {
  const removeSelected = () => selected() && remove(state.selected);
  // These two press a button or tick a box that has the focus.
  const isOnControl = document.activeElement.matches("button, a, input[type=checkbox]");
  return {
    ...Object.fromEntries(
      [...ELEMENTS, OUTLINE].map((element, at) => [at + 1, () => chooseElement(element)]),
    ),
    r: () => chooseTool("rectangle"),
    e: () => chooseTool("ellipse"),
    p: () => chooseTool("polygon"),
    v: () => chooseTool("move"),
    i: addInMiddle,
    a: toggleAd,
    g: () => propose(),
    n: () => openProposed(nextProposed()),
    f: followSelected,
    h: hideOrShow,
    s: () => goToShot(way),
    u: () => goToUnsure(way),
    ",": () => goToFrame(state.frame - 1),
    ".": () => goToFrame(state.frame + 1),
    "?": showKeys,
    " ": isOnControl || stimulus().role !== "video" ? undefined : play,
    enter: isOnControl ? undefined : () => proposals().length && accept(proposals()),
    escape,
    delete: removeSelected,
    backspace: removeSelected,
  }[name];
}

function commandFor(event) {
  const name = event.key.toLowerCase();
  if (isDragging()) return name === "escape" ? giveUp : nothing;
  if (event.altKey || event.isComposing) return undefined;
  const withCtrl = event.ctrlKey || event.metaKey;
  if (withCtrl && name === "s") return sync;
  if (!withCtrl && name in paging) return paging[name];
  if (isInField()) return { enter: leaveField, escape: leaveField }[name];
  if (withCtrl && !(name in ARROWS)) {
    return { z: () => travel(event.shiftKey ? "redo" : "undo"), y: () => travel("redo") }[name];
  }
  if (document.activeElement.matches("select")) return undefined;
  if (name in ARROWS) return arrowCommand(ARROWS[name], event);
  const inPolygon = { enter: endPolygon, escape: giveUp, backspace: removeCorner, delete: removeCorner };
  if (isInPolygon() && name in inPolygon) return inPolygon[name];
  return shortcut(name, event.shiftKey ? -1 : 1);
}

export function startKeys() {
  $("keys").addEventListener("click", showKeys);
  // A button that kept the focus after a click would take the next Enter for itself.
  addEventListener("click", ({ detail, target }) => {
    const pressed = detail && target instanceof Element && target.closest("main button");
    if (pressed && [pressed, document.body].includes(document.activeElement)) $("desk").focus();
  });
  addEventListener("keydown", (event) => {
    const isEditing = stimulus() && $("editor").isConnected && !document.querySelector("dialog[open]");
    const command = isEditing && event.key && commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
}
