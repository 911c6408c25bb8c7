// The picture, and drawing and dragging regions on it.

import { addOutline } from "./ad_panel.js";
import { OUTLINE, SMALLEST_OUTLINE } from "./ads.js";
import { area, bounds, clamp, contains, corners, newRegion, outline, placeAt, setPlace, shifted, withCorner } from "./geometry.js";
import { $, change, colourOf, labelOf, leaveField, marking, now, onChange, report, request, selected, state, stimulus, update } from "./state.js";

const GRIP_PX = 8;
const PADDING_PX = 14;
let size = [1, 1];
// The shape under the pointer that is not yet in the marking: {shape, points, name, replaces}.
let draft = null;
let drag = null;
let pictureAddress = "";
let shownIndex = -1;

const pixels = (point) => point.map((value, axis) => value * size[axis]);
const apart = (a, b) => Math.hypot((a[0] - b[0]) * size[0], (a[1] - b[1]) * size[1]);

function pointOf(event) {
  const box = $("picture").getBoundingClientRect();
  return [clamp((event.clientX - box.left) / box.width, 0, 1), clamp((event.clientY - box.top) / box.height, 0, 1)];
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

function drawn(region, points, classes, handles) {
  const { name, shape } = region;
  const ring = outline(shape, points).map(pixels).join(" ");
  const [[left, top], [, bottom]] = bounds(points).map(pixels);
  // An ad's name stands at its foot, clear of the names of regions that start in its corner.
  const baseline = name === OUTLINE ? bottom - 7 : top + 15;
  const grips = handles ? corners(shape, points).map(pixels) : [];
  return svg(
    "g",
    { class: `${colourOf(name)} ${classes}` },
    svg("polygon", { class: "halo", points: ring }),
    svg("polygon", { class: "outline", points: ring }),
    svg("text", { x: left + 6, y: baseline }, labelOf(region)),
    ...grips.map(([cx, cy]) => svg("circle", { class: "handle", cx, cy, r: 5 })),
  );
}

function drawRegions() {
  const shapes = marking().regions.flatMap((region, index) => {
    const { points, visible } = placeAt(region, now());
    const chosen = index === state.selected;
    if (draft?.replaces === index || !(visible || chosen)) return [];
    return drawn(region, points, `${chosen ? "selected" : ""} ${visible ? "" : "unseen"}`, chosen);
  });
  const proposals = (state.proposed?.regions ?? []).map((region) => drawn(region, region.points, "proposal"));
  $("overlay").replaceChildren(...shapes, ...proposals, ...(draft ? [drawn(draft, draft.points, "selected", true)] : []));
}

// While one picture loads no other is asked for, so dragging through a video never builds a queue.
function fetchPicture() {
  const height = Math.ceil((size[1] * devicePixelRatio) / 400) * 400;
  const wanted = `picture/${state.index}/${state.frame}/${height}`;
  if (wanted !== pictureAddress && $("picture").complete) $("picture").src = pictureAddress = wanted;
  // Regions must never be drawn over the picture of another stimulus.
  $("picture").style.visibility = shownIndex === state.index ? "" : "hidden";
}

function draw() {
  const { aspect } = stimulus();
  const room = $("desk").getBoundingClientRect();
  const fitting = Math.min(room.height - 2 * PADDING_PX, (room.width - 2 * PADDING_PX) / aspect);
  const height = Math.floor(fitting * $("zoom").valueAsNumber) - 1;
  size = [height * aspect, height];
  for (const id of ["sheet", "overlay"]) Object.assign($(id).style, { width: `${size[0]}px`, height: `${height}px` });
  $("sheet").className = state.tool;
  if (draft && !drag && (state.tool !== "polygon" || draft.index !== state.index)) draft = null;
  fetchPicture();
  drawRegions();
}

// The place in `regions` of the smallest one under a point, or -1.
function smallestAt(regions, point) {
  const hits = regions.map((region, index) => {
    const { points, visible } = placeAt(region, now());
    const ring = outline(region.shape, points);
    return { index, area: area(ring), hit: (visible || region === selected()) && contains(ring, point) };
  });
  return hits.filter(({ hit }) => hit).sort((a, b) => a.area - b.area)[0]?.index ?? -1;
}

function keep() {
  const { shape, points, replaces, name } = draft;
  draft = null;
  const [low, high] = bounds(points).map(pixels);
  const leastPx = name === OUTLINE ? SMALLEST_OUTLINE * Math.max(...size) : 3;
  if (Math.min(high[0] - low[0], high[1] - low[1]) < leastPx) return drawRegions();
  if (replaces !== undefined) return change((next) => setPlace(next.regions[replaces], now(), points));
  const region = newRegion(name, shape, points, stimulus().role === "video" ? now() : undefined);
  if (name === OUTLINE) return addOutline(region);
  return change((next) => next.regions.push(region), { selected: marking().regions.length });
}

// Ends a polygon, keeping it or not. Returns whether one was being drawn.
export function endPolygon(kept) {
  if (!draft || drag) return false;
  draft.points.pop(); // the corner that follows the pointer
  if (kept && draft.points.length >= 3) keep();
  draft = null;
  drawRegions();
  return true;
}

function addCorner(point) {
  draft ??= { name: state.element, shape: "polygon", points: [point], index: state.index };
  const fixed = draft.points.slice(0, -1);
  const closes = [fixed[0], fixed.at(-1)].some((corner) => corner && apart(corner, point) < GRIP_PX);
  if (closes && fixed.length >= 3) endPolygon(true);
  else if (!closes) draft.points = [...fixed, point, point];
  drawRegions();
}

// What a drag from this point does: the region that it makes, given where the pointer is.
function dragFrom(start) {
  const edit = (index, points) => ({ ...marking().regions[index], points, replaces: index });
  if (selected()) {
    const { shape } = selected();
    const { points } = placeAt(selected(), now());
    const corner = corners(shape, points).findIndex((point) => apart(point, start) < GRIP_PX);
    if (corner >= 0) return (point) => edit(state.selected, withCorner(shape, points, corner, point));
  }
  if (state.tool === "polygon") return null;
  if (state.tool !== "move") return (point) => ({ name: state.element, shape: state.tool, points: bounds([start, point]) });
  update({ selected: smallestAt(marking().regions, start) });
  if (!selected()) return () => null;
  const { points } = placeAt(selected(), now());
  return (point) => edit(state.selected, shifted(points, [point[0] - start[0], point[1] - start[1]]));
}

function click(point) {
  const proposal = smallestAt(state.proposed?.regions ?? [], point);
  if (proposal >= 0) {
    const [region] = state.proposed.regions.splice(proposal, 1);
    return change((next) => next.regions.push(region), { selected: marking().regions.length });
  }
  const index = smallestAt(marking().regions, point);
  return update({ selected: index, tool: index >= 0 ? "move" : state.tool });
}

export function nudge([x, y]) {
  const points = shifted(placeAt(selected(), now()).points, [x / size[0], y / size[1]]);
  change((next) => setPlace(next.regions[state.selected], now(), points));
}

export function startCanvas() {
  const sheet = $("sheet");
  sheet.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    leaveField();
    const start = pointOf(event);
    const shape = draft ? null : dragFrom(start);
    if (!shape) return addCorner(start);
    drag = { start, shape, moved: false };
    sheet.setPointerCapture(event.pointerId);
  });
  sheet.addEventListener("pointermove", (event) => {
    const point = pointOf(event);
    if (drag && (drag.moved ||= apart(drag.start, point) > 3)) draft = drag.shape(point);
    else if (draft && !drag) draft.points[draft.points.length - 1] = point;
    if (draft) drawRegions();
  });
  sheet.addEventListener("pointerup", () => {
    if (!drag) return;
    const { start, moved } = drag;
    drag = null;
    if (draft) keep();
    else if (!moved) click(start);
  });
  sheet.addEventListener("pointercancel", () => {
    drag = draft = null;
    drawRegions();
  });
  $("picture").addEventListener("load", () => {
    shownIndex = Number(pictureAddress.split("/")[1]);
    fetchPicture();
  });
  $("picture").addEventListener("error", async () => {
    const failed = pictureAddress;
    fetchPicture();
    await request(failed).catch((error) => report(error.message, true));
  });
  $("zoom").addEventListener("input", draw);
  new ResizeObserver(draw).observe($("desk"), { box: "border-box" });
  onChange(draw);
}
