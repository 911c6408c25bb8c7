// Drawing, moving and reshaping regions, with the pointer or with keys.

import { clamp } from "../common/numbers.js";
import { addOutline } from "./ad_panel.js";
import { freeName, OUTLINE, SMALLEST_OUTLINE } from "./ads.js";
import { correct } from "./following.js";
import { area, bounds, contains, corners, outline, shifted, withCorner } from "./geometry.js";
import { newRegion, placeAt, setPlace } from "./keyframes.js";
import { drawOverlay } from "./overlay.js";
import { slotNames } from "./panel.js";
import { apart, pixels, pointOf, size } from "./picture.js";
import { accept, proposals } from "./proposals.js";
import {
  $,
  change,
  isOfSlots,
  marking,
  now,
  onChange,
  refuse,
  selected,
  state,
  stimulus,
  update,
} from "./state.js";

const GRIP_PX = 8;
const SMALLEST_PX = 3;
// The shape under the pointer that is not yet in the marking: {shape, points, name, replaces}.
let draft = null;
let drag = null;

const nextName = () => (isOfSlots() ? freeName("slot", slotNames()) : state.element);
export const isDragging = () => Boolean(drag);
export const isInPolygon = () => Boolean(draft) && !drag;

export function takeTool(tool) {
  endPolygon();
  if (tool === "move") update({ tool, isMoveLent: false });
  else update({ tool, isMoveLent: false, drawingTool: tool, selected: -1 });
}

export function select(index) {
  endPolygon();
  update({ selected: index, tool: "move", isMoveLent: state.isMoveLent || state.tool !== "move" });
}

// The place in `regions` of the smallest one that shows under a point, or -1.
function smallestAt(regions, point) {
  const hits = regions.map((region, index) => {
    const { points, visible } = placeAt(region, now());
    const ring = outline(region.shape, points);
    return { index, area: area(ring), hit: visible && contains(ring, point) };
  });
  return hits.filter(({ hit }) => hit).sort((a, b) => a.area - b.area)[0]?.index ?? -1;
}

function isTooSmall(name, points) {
  const [low, high] = bounds(points).map(pixels);
  const leastPx = name === OUTLINE ? SMALLEST_OUTLINE * Math.max(...size) : SMALLEST_PX;
  return Math.min(high[0] - low[0], high[1] - low[1]) < leastPx;
}

function keep({ shape, points, replaces, name }) {
  if (isTooSmall(name, points)) return update();
  if (replaces) return correct((region) => setPlace(region, now(), points));
  const region = newRegion(name, shape, points, stimulus().role === "video" ? now() : undefined);
  if (name === OUTLINE) return addOutline(region);
  return change((next) => next.regions.push(region), { selected: marking().regions.length });
}

export function giveUp() {
  drag = draft = null;
  update();
}

// Keeps the polygon that is being drawn, if it has corners enough.
export function endPolygon() {
  if (!isInPolygon()) return;
  const polygon = { ...draft, points: draft.points.slice(0, -1) }; // the last corner follows the pointer
  giveUp();
  if (polygon.points.length >= 3) keep(polygon);
}

export function removeCorner() {
  draft.points.splice(-2, 1);
  if (draft.points.length < 2) draft = null;
  update();
}

function addCorner(point) {
  draft ??= { name: state.element, shape: "polygon", points: [point] };
  const fixed = draft.points.slice(0, -1);
  const closes = [fixed[0], fixed.at(-1)].some((corner) => corner && apart(corner, point) < GRIP_PX);
  if (closes && fixed.length >= 3) return endPolygon();
  if (!closes) draft.points = [...fixed, point, point];
  return update({ selected: -1 });
}

// A press on its edge or corner is meant to start a region beside it.
function isWellInside(shape, points, point) {
  const [low, high] = bounds(points).map(pixels);
  const [x, y] = size.map((side, axis) => Math.min(GRIP_PX, (high[axis] - low[axis]) / 4) / side);
  const around = [
    [-x, 0],
    [x, 0],
    [0, -y],
    [0, y],
  ].map((by) => [point[0] + by[0], point[1] + by[1]]);
  return around.every((one) => contains(outline(shape, points), one));
}

// What a press on the selected region takes: one of its corners, all of it, or nothing.
function gripAt(point) {
  if (!selected()) return null;
  const { shape } = selected();
  const { points, visible } = placeAt(selected(), now());
  if (!visible) return null;
  const isInside = isWellInside(shape, points, point);
  if (state.tool !== "move") return isInside ? { corner: -1 } : null;
  const corner = corners(shape, points).findIndex((one) => apart(one, point) < GRIP_PX);
  // The middle of a small region is near all its corners, and still moves it.
  return corner >= 0 && !isInside ? { corner } : null;
}

// What a drag from this point does: the region that it makes, given where the pointer is.
function dragFrom(start) {
  const grip = gripAt(start);
  if (!grip && state.tool === "move") update({ selected: smallestAt(marking().regions, start) });
  if (!grip && state.tool === "polygon") return null;
  if (!grip && state.tool !== "move") {
    return (point) => ({ name: nextName(), shape: state.tool, points: bounds([start, point]) });
  }
  if (!selected()) return () => null;
  const region = selected();
  const { points } = placeAt(region, now());
  if (grip && grip.corner >= 0) {
    return (point) => ({
      ...region,
      replaces: true,
      points: withCorner(region.shape, points, grip.corner, point),
    });
  }
  return (point) => ({
    ...region,
    replaces: true,
    points: shifted(points, [point[0] - start[0], point[1] - start[1]]),
  });
}

function click(point) {
  const offered = proposals();
  // Of the proposals and the regions under the pointer, the smallest is meant.
  const index = smallestAt([...offered.map(({ region }) => region), ...marking().regions], point);
  if (index < 0) update({ selected: -1 });
  else if (index < offered.length) accept([offered[index]]);
  else select(index - offered.length);
}

// Moves the selected region by screen pixels or, with `resizes`, its lower right corner.
export function nudge([x, y], resizes) {
  const { points, visible } = placeAt(selected(), now());
  if (!visible) return refuse("This region is hidden here. Press H to show it, and then move it.");
  const by = [x / size[0], y / size[1]];
  const [low, high] = bounds(points);
  const stretched = (value, axis) =>
    low[axis] + (value - low[axis]) * (1 + by[axis] / (high[axis] - low[axis] || 1));
  const moved = resizes
    ? points.map((point) => point.map((value, axis) => clamp(stretched(value, axis), low[axis], 2)))
    : shifted(points, by);
  return keep({ ...selected(), replaces: true, points: moved });
}

// For those who draw without a pointer.
export function addInMiddle() {
  const shape = state.drawingTool === "ellipse" && state.element !== OUTLINE ? "ellipse" : "rectangle";
  keep({
    name: nextName(),
    shape,
    points: [
      [0.4, 0.4],
      [0.6, 0.6],
    ],
    replaces: false,
  });
}

function showCursor(point) {
  const grip = !draft && gripAt(point);
  const isOnRegion = state.tool === "move" && smallestAt(marking().regions, point) >= 0;
  let cursor = state.tool === "move" && !state.isMoveLent ? "default" : "crosshair";
  if (grip || isOnRegion) cursor = grip && grip.corner >= 0 ? "pointer" : "move";
  $("sheet").style.cursor = cursor;
}

export function startGestures() {
  const sheet = $("sheet");
  sheet.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    $("desk").focus();
    const start = pointOf(event);
    const shape = draft ? null : dragFrom(start);
    if (!shape) return addCorner(start);
    drag = { start, shape, moved: false };
    return sheet.setPointerCapture(event.pointerId);
  });
  sheet.addEventListener("pointermove", (event) => {
    const point = pointOf(event);
    if (drag) drag.moved ||= apart(drag.start, point) > SMALLEST_PX;
    if (drag?.moved) draft = drag.shape(point);
    else if (isInPolygon()) draft.points[draft.points.length - 1] = point;
    if (draft) drawOverlay(draft);
    if (!drag) showCursor(point);
  });
  sheet.addEventListener("pointerup", () => {
    if (!drag) return;
    const { start, moved } = drag;
    const drawn = draft;
    drag = draft = null;
    if (drawn) keep(drawn);
    else if (!moved) click(start);
  });
  sheet.addEventListener("pointercancel", giveUp);
  onChange(() => drawOverlay(draft));
}
