// Regions, proposals and their labels, drawn over the picture.

import { svg } from "../common/dom.js";
import { OUTLINE } from "./ads.js";
import { bounds, corners, outline, overlap } from "./geometry.js";
import { placeAt, unsureStretches } from "./keyframes.js";
import { pixels, size } from "./picture.js";
import { proposals } from "./proposals.js";
import { $, colourOf, labelOf, marking, now, state } from "./state.js";

const LABEL_PX = 16;
const LONGEST_LABEL = 24;
// A label may lie on a region if it covers no more than this share of it.
const MOST_COVERED = 0.05;
// How far a label may stand out over the picture's edge.
const MARGIN_PX = 14;
const ruler = new OffscreenCanvas(1, 1).getContext("2d");

// Where a label hides no small region and no other label, if there is such a place.
function labelPlace({ region, box }, width, boxes, labels) {
  const [[left, top], [right, bottom]] = box;
  const flush = Math.min(left, size[0] - width);
  // An ad's name stands at its foot, clear of the names of regions that start in its corner.
  const inside = [left + 4, region.name === OUTLINE ? bottom - LABEL_PX - 3 : top + 3];
  const places = [
    inside,
    [flush, top - LABEL_PX - 2],
    [flush, bottom + 2],
    [right + 4, top],
    [left - width - 4, top],
  ];
  return places
    .map(([x, y]) => [
      [x, y],
      [x + width, y + LABEL_PX],
    ])
    .filter(([low, high]) =>
      low.every((value, axis) => value >= -MARGIN_PX && high[axis] <= size[axis] + MARGIN_PX),
    )
    .filter((label) => !labels.some((other) => overlap(label, other)))
    .find((label) => boxes.every((other) => overlap(label, other) <= MOST_COVERED * overlap(other, other)));
}

function drawnLabels(shapes) {
  ruler.font = `600 12px ${getComputedStyle($("overlay")).fontFamily}`;
  const boxes = shapes.map(({ box }) => box);
  const labels = [];
  // The selected region has the first choice.
  return shapes
    .toSorted((a, b) => Number(b.isSelected) - Number(a.isSelected))
    .flatMap((shape) => {
      const letters = [...labelOf(shape.region)];
      const text =
        letters.length > LONGEST_LABEL
          ? `${letters.slice(0, LONGEST_LABEL - 1).join("")}…`
          : letters.join("");
      const place = labelPlace(shape, ruler.measureText(text).width, boxes, labels);
      if (!place) return [];
      labels.push(place);
      return svg("text", { class: colourOf(shape.region.name), x: place[0][0], y: place[0][1] + 12 }, text);
    });
}

function drawnShape({ region, points, classes, isSelected, hasHandles }) {
  const ring = outline(region.shape, points).map(pixels).join(" ");
  const handles = hasHandles ? corners(region.shape, points).map(pixels) : [];
  return svg(
    "g",
    { class: `${colourOf(region.name)} ${classes} ${isSelected ? "selected" : ""}` },
    svg("polygon", { class: "halo", points: ring }),
    svg("polygon", { class: "outline", points: ring }),
    ...handles.map(([cx, cy]) => svg("circle", { class: "handle", cx, cy, r: 4 })),
  );
}

// `draft` is the shape under the pointer that is not yet in the marking.
export function drawOverlay(draft) {
  const shapes = [];
  marking().regions.forEach((region, index) => {
    const { points, visible } = placeAt(region, now());
    const isSelected = index === state.selected;
    if (isSelected && draft?.replaces) return;
    if (!isSelected && !visible) return;
    const isUnsure = unsureStretches(region).some(([start, end]) => start <= now() && now() < end);
    const classes = `${visible ? "" : "unseen"} ${isUnsure ? "unsure" : ""}`;
    shapes.push({
      region,
      points,
      classes,
      isSelected,
      hasHandles: isSelected && visible && state.tool === "move",
    });
  });
  for (const [index, { region }] of proposals().entries()) {
    const { points, visible } = placeAt(region, now());
    if (visible) shapes.push({ region, points, classes: "proposal", isSelected: index === state.pointedAt });
  }
  if (draft) {
    shapes.push({
      region: draft,
      points: draft.points,
      classes: "",
      isSelected: true,
      hasHandles: draft.shape === "polygon",
    });
  }
  for (const shape of shapes) shape.box = bounds(shape.points).map(pixels);
  $("overlay").replaceChildren(...shapes.map(drawnShape), ...drawnLabels(shapes));
}
