// Regions as shapes. Points are [x, y] in fractions of the stimulus.

import { clamp } from "../common/numbers.js";

const ELLIPSE_CORNERS = 96;

export const rounded = (points) => points.map((point) => point.map((value) => Math.round(value * 1e4) / 1e4));

export function bounds(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [
    [Math.min(...xs), Math.min(...ys)],
    [Math.max(...xs), Math.max(...ys)],
  ];
}

export function middle(points) {
  const [low, high] = bounds(points);
  return low.map((value, axis) => (value + high[axis]) / 2);
}

// The points that can be dragged.
export function corners(shape, points) {
  if (shape === "polygon") return points;
  const [[left, top], [right, bottom]] = bounds(points);
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

export function withCorner(shape, points, corner, point) {
  if (shape === "polygon") return points.map((old, i) => (i === corner ? point : old));
  return bounds([corners(shape, points)[(corner + 2) % 4], point]);
}

export function outline(shape, points) {
  if (shape !== "ellipse") return corners(shape, points);
  const [[left, top], [right, bottom]] = bounds(points);
  return Array.from({ length: ELLIPSE_CORNERS }, (_, corner) => {
    const angle = (2 * Math.PI * corner) / ELLIPSE_CORNERS;
    const x = (left + right + (right - left) * Math.cos(angle)) / 2;
    const y = (top + bottom + (bottom - top) * Math.sin(angle)) / 2;
    return [x, y];
  });
}

const edges = (ring) => ring.map((point, i) => [...point, ...ring[(i + 1) % ring.length]]);

export function area(ring) {
  const twice = edges(ring).reduce((sum, [x1, y1, x2, y2]) => sum + x1 * y2 - y1 * x2, 0);
  return Math.abs(twice) / 2;
}

// A ray from a point inside crosses an odd number of edges.
export function contains(ring, point) {
  const [x, y] = point;
  const crossed = edges(ring).filter(([x1, y1, x2, y2]) => {
    const spansRay = Math.min(y1, y2) <= y && y < Math.max(y1, y2);
    return spansRay && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1);
  });
  return crossed.length % 2 === 1;
}

// Moved as far as it goes with its middle still on the stimulus.
export function shifted(points, by) {
  const centre = middle(points);
  return points.map((point) =>
    point.map((value, axis) => value + clamp(by[axis], -centre[axis], 1 - centre[axis])),
  );
}

// The area that two boxes share. Each is its top left and bottom right corner.
export function overlap(box, other) {
  const [low, high] = box;
  const [otherLow, otherHigh] = other;
  const [width, height] = [0, 1].map(
    (axis) => Math.min(high[axis], otherHigh[axis]) - Math.max(low[axis], otherLow[axis]),
  );
  return Math.max(width, 0) * Math.max(height, 0);
}

// Whether two shapes are about the same thing: their boxes share over half of what they cover.
export function coincide(points, otherPoints) {
  const one = bounds(points);
  const other = bounds(otherPoints);
  const shared = overlap(one, other);
  return shared > (overlap(one, one) + overlap(other, other) - shared) / 2;
}
