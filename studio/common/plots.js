// Drawing that the console, the room, replay and the heartbeat editor share. Colours are those of studio.css.

import { clamp } from "./numbers.js";

const GAZE_COLOUR = "#e5178c";

/** Clears a canvas and gives it the size that it has on the page. Lengths are then CSS pixels. */
export function surface(canvas) {
  const width = canvas.clientWidth;
  const height = canvas.clientHeight;
  const style = getComputedStyle(canvas);
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  pen.font = `12px ${style.fontFamily}`;
  return { pen, width, height, colour: (name) => style.getPropertyValue(`--${name}`) };
}

export function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/** The SVG path through pairs of x and y. A point whose y is null breaks it. */
export function pathThrough(points) {
  const steps = points.map(([x, y], at) => {
    if (y === null) return "";
    const isJoined = at > 0 && points[at - 1][1] !== null;
    return `${isJoined ? "L" : "M"}${x} ${y}`;
  });
  return steps.join("");
}

export function line(pen, points) {
  pen.stroke(new Path2D(pathThrough(points)));
}

/** The lowest and the highest y of a curve, or null if it has none. */
export function rangeOf(points) {
  const values = points.map(([, y]) => y).filter((y) => y !== null);
  return values.length ? [Math.min(...values), Math.max(...values)] : null;
}

/** How far down a plot a value lies, from 0 to 1, with a margin above and below. */
export function level(value, range, margin = 0.08) {
  const [low, high] = range;
  return 1 - margin - ((1 - 2 * margin) * (value - low)) / (high - low || 1);
}

/** Where an event lies across an element, from 0 to 1. */
export function shareAcross(element, event) {
  const { left, width } = element.getBoundingClientRect();
  return clamp((event.clientX - left) / width, 0, 1);
}

/** `head` has each eye that is seen as [x, y, z], from 0 to 1 within the tracker's reach. A nearer eye is larger. */
export function drawHead(canvas, head, isWellPlaced) {
  const { pen, width, height, colour } = surface(canvas);
  pen.strokeStyle = colour("edge");
  pen.lineWidth = 2;
  pen.roundRect(0.25 * width, 0.2 * height, 0.5 * width, 0.6 * height, 8);
  pen.stroke();
  pen.fillStyle = colour(isWellPlaced ? "ok" : "warning");
  for (const eye of Object.values(head ?? {})) {
    const [x, y, z] = eye.map((value) => clamp(value, 0, 1));
    circle(pen, x * width, y * height, (0.055 - 0.04 * z) * width);
    pen.fill();
  }
}

/** `points` are pairs of a share of the way across and a value from 0 to 1, which is null in a gap. */
export function drawHeart(canvas, points) {
  const { pen, width, height } = surface(canvas);
  pen.strokeStyle = "#e0607a";
  pen.lineWidth = clamp(width / 180, 1.5, 2.5);
  line(
    pen,
    points.map(([x, y]) => [x * width, y === null ? null : level(y, [0, 1]) * height]),
  );
}

/** Makes the pen draw in the pixels of a screen, which is fitted into a surface and filled with a colour. */
export function fitScreen({ pen, width, height }, [screenWidth, screenHeight], background) {
  const scale = Math.min(width / screenWidth, height / screenHeight);
  pen.translate((width - scale * screenWidth) / 2, (height - scale * screenHeight) / 2);
  pen.scale(scale, scale);
  pen.rect(0, 0, screenWidth, screenHeight);
  pen.clip();
  pen.fillStyle = background;
  pen.fill();
}

/** The trail of recent gaze, as pairs of screen pixels, with a ring where it is now. */
export function drawGaze(pen, gaze, screenHeight) {
  const unit = screenHeight / 60;
  const latest = gaze.slice(-4).findLast(([, y]) => y !== null);
  // A white edge under a strong colour shows on any picture.
  const layers = [
    { stroke: "#fff", thickness: 0.6 },
    { stroke: GAZE_COLOUR, thickness: 0.36 },
  ];
  for (const { stroke, thickness } of layers) {
    pen.strokeStyle = stroke;
    pen.lineWidth = thickness * unit * 0.6;
    line(pen, gaze);
    if (!latest) continue;
    pen.lineWidth = thickness * unit;
    circle(pen, latest[0], latest[1], 1.5 * unit);
    pen.stroke();
  }
}
