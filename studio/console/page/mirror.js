// The participant's screen with their gaze, or the targets of a validation that waits for a decision.

import { circle, drawGaze, fitScreen, surface } from "../common/plots.js";
import { drawItem } from "../common/screen.js";

const pictures = new Map();
const KEPT_PICTURES = 40;
const RETRY_MS = 2000;

function picture(id) {
  if (!pictures.has(id)) {
    const onerror = () => setTimeout(() => pictures.delete(id), RETRY_MS);
    pictures.set(id, Object.assign(new Image(), { src: `picture/${id}`, onerror }));
    if (pictures.size > KEPT_PICTURES) pictures.delete(pictures.keys().next().value);
  }
  return pictures.get(id);
}

function drawValidation({ pen, colour }, { validation, px_per_deg, screen_px }) {
  const unit = screen_px[1] / 60;
  Object.assign(pen, {
    font: `${1.8 * unit}px sans-serif`,
    lineWidth: unit / 5,
    textAlign: "center",
    textBaseline: "middle",
  });
  for (const [x, y, error] of validation.targets) {
    const radius = Math.min(error ?? 0, 3) * px_per_deg;
    pen.fillStyle = pen.strokeStyle = colour(
      error !== null && error <= validation.limit_deg ? "ok" : "warning",
    );
    circle(pen, x, y, unit / 3);
    pen.fill();
    circle(pen, x, y, radius);
    pen.stroke();
    pen.fillText(error === null ? "not seen" : `${error.toFixed(2)}°`, x, y + radius + 1.6 * unit);
  }
}

export function drawMirror(canvas, live, about, frame) {
  const plot = surface(canvas);
  const isJudged = live.decision && /Validation|Drift/.test(live.activity) && about.validation;
  fitScreen(plot, about.screen_px, isJudged ? plot.colour("ground") : about.appearance.background);
  if (isJudged) drawValidation(plot, about);
  else if (live.video && frame) plot.pen.drawImage(frame, ...live.video);
  else for (const item of live.items) drawItem(plot.pen, item, about.appearance, picture);
  drawGaze(plot.pen, live.gaze ?? [], about.screen_px[1]);
}
