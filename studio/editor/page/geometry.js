// Regions as shapes. Points are [x, y] in fractions of the stimulus.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const tidy = (points) => points.map((point) => point.map((value) => Math.round(value * 1e4) / 1e4));

// Where a region is at a time, and whether it counts then.
export function placeAt(region, time) {
  const frames = region.keyframes;
  if (!frames.length) return { points: region.points, visible: true };
  const at = frames.findLastIndex((frame) => frame.time_s <= time);
  if (at < 0) return { points: frames[0].points, visible: false };
  const [last, next] = frames.slice(at, at + 2);
  if (!next) return last;
  const share = (time - last.time_s) / (next.time_s - last.time_s);
  const between = (point, i) => point.map((value, axis) => value + share * (next.points[i][axis] - value));
  return { points: last.points.map(between), visible: last.visible };
}

// A region with keyframes gets one at this time; any other stays put for the whole stimulus.
export function setPlace(region, time, points, visible = true) {
  if (region.keyframes.length) {
    const others = region.keyframes.filter((frame) => frame.time_s !== time);
    region.keyframes = [...others, { time_s: time, points: tidy(points), visible }];
    region.keyframes.sort((a, b) => a.time_s - b.time_s);
  } else {
    region.points = tidy(points);
  }
}

export function newRegion(name, shape, points, time) {
  if (time === undefined) return { name, shape, points: tidy(points), keyframes: [] };
  return { name, shape, points: [], keyframes: [{ time_s: time, points: tidy(points), visible: true }] };
}

export function bounds(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [[Math.min(...xs), Math.min(...ys)], [Math.max(...xs), Math.max(...ys)]];
}

export function middle(points) {
  const [low, high] = bounds(points);
  return low.map((value, axis) => (value + high[axis]) / 2);
}

// The points that can be dragged.
export function corners(shape, points) {
  if (shape === "polygon") return points;
  const [[left, top], [right, bottom]] = bounds(points);
  return [[left, top], [right, top], [right, bottom], [left, bottom]];
}

export function withCorner(shape, points, corner, point) {
  if (shape === "polygon") return points.map((old, i) => (i === corner ? point : old));
  return bounds([corners(shape, points)[(corner + 2) % 4], point]);
}

export function outline(shape, points) {
  if (shape !== "ellipse") return corners(shape, points);
  const [[left, top], [right, bottom]] = bounds(points);
  return Array.from({ length: 96 }, (_, i) => [
    (left + right + (right - left) * Math.cos((i * Math.PI) / 48)) / 2,
    (top + bottom + (bottom - top) * Math.sin((i * Math.PI) / 48)) / 2,
  ]);
}

const edges = (ring) => ring.map((point, i) => [...point, ...ring[(i + 1) % ring.length]]);

export const area = (ring) => Math.abs(edges(ring).reduce((sum, [a, b, c, d]) => sum + a * d - b * c, 0)) / 2;

export function contains(ring, point) {
  const [x, y] = point;
  const crossed = edges(ring).filter(([a, b, c, d]) => b > y !== d > y && x < a + ((y - b) * (c - a)) / (d - b));
  return crossed.length % 2 === 1;
}

// Moved as far as it goes with its middle still on the stimulus.
export function shifted(points, by) {
  const centre = middle(points);
  return points.map((point) => point.map((value, axis) => value + clamp(by[axis], -centre[axis], 1 - centre[axis])));
}
