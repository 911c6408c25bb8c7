// The three canvases: the participant's screen with their gaze, the head and the heart.

const style = getComputedStyle(document.documentElement);
const colour = (name) => style.getPropertyValue(`--${name}`);
const pictures = new Map();
const KEPT_PICTURES = 40, RETRY_MS = 2000;

function clear(id) {
  const canvas = [...document.querySelectorAll("canvas")].find((one) => one.id === id);
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.lineJoin = pen.lineCap = "round";
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  return { pen, width: canvas.width, height: canvas.height };
}

function circle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

// A point with a missing value breaks the line.
function line(pen, points) {
  pen.beginPath();
  let joined = false;
  for (const [x, y] of points) {
    if (y !== null) pen[joined ? "lineTo" : "moveTo"](x, y);
    joined = y !== null;
  }
  pen.stroke();
}

function picture(id) {
  if (!pictures.has(id)) {
    const onerror = () => setTimeout(() => pictures.delete(id), RETRY_MS);
    pictures.set(id, Object.assign(new Image(), { src: `picture/${id}`, onerror }));
    if (pictures.size > KEPT_PICTURES) pictures.delete(pictures.keys().next().value);
  }
  return pictures.get(id);
}

function drawText(pen, { text, rect: [x, y, width, height], height_px }) {
  pen.font = `${height_px}px sans-serif`;
  const lines = [];
  for (const paragraph of text.split("\n")) {
    lines.push("");
    for (const word of paragraph.split(" ")) {
      if (lines.at(-1) && pen.measureText(lines.at(-1) + word).width > width) lines.push("");
      lines[lines.length - 1] += `${word} `;
    }
  }
  const step = Math.min(1.2 * height_px, height / lines.length);
  const top = y + height / 2 - (step * (lines.length - 1)) / 2;
  lines.forEach((one, index) => pen.fillText(one.trim(), x + width / 2, top + index * step, width));
}

function drawItem(pen, item, textColour) {
  const [x, y, width, height] = item.rect;
  pen.fillStyle = pen.strokeStyle = item.colour ?? textColour;
  pen.beginPath();
  if ("text" in item) return drawText(pen, item);
  if ("picture" in item) {
    const image = picture(item.picture);
    pen.save();
    pen.rect(...(item.clip ?? item.rect));
    pen.clip();
    if (image.naturalWidth) pen.drawImage(image, ...item.rect);
    return pen.restore();
  }
  if (item.round) pen.ellipse(x + width / 2, y + height / 2, width / 2, height / 2, 0, 0, 2 * Math.PI);
  else pen.rect(...item.rect);
  pen.lineWidth = item.line_px;
  return item.line_px ? pen.stroke() : pen.fill();
}

function drawValidation(pen, { targets, limit_deg }, pxPerDeg, unit) {
  pen.font = `${1.8 * unit}px sans-serif`;
  pen.lineWidth = unit / 5;
  for (const [x, y, error] of targets) {
    const radius = Math.min(error ?? 0, 3) * pxPerDeg;
    pen.fillStyle = pen.strokeStyle = colour(error !== null && error <= limit_deg ? "good" : "warn");
    circle(pen, x, y, unit / 3);
    pen.fill();
    circle(pen, x, y, radius);
    pen.stroke();
    pen.fillText(error === null ? "not seen" : `${error.toFixed(2)}°`, x, y + radius + 1.6 * unit);
  }
}

export function drawScreen(live, about, frame) {
  const { pen, width, height } = clear("screen");
  const [screenWidth, screenHeight] = about.screen_px;
  const scale = Math.min(width / screenWidth, height / screenHeight);
  const unit = screenHeight / 60;
  pen.setTransform(scale, 0, 0, scale, (width - scale * screenWidth) / 2, (height - scale * screenHeight) / 2);
  pen.rect(0, 0, screenWidth, screenHeight);
  pen.clip();
  pen.fillStyle = about.appearance.background;
  pen.fill();
  if (live.decision && /Validation|Drift/.test(live.activity) && about.validation) {
    pen.fillStyle = colour("page");
    pen.fill();
    drawValidation(pen, about.validation, about.px_per_deg, unit);
  } else if (live.video && frame) {
    const [x, y, across, down] = live.video;
    pen.drawImage(frame, x, y, across, down);
  } else {
    for (const item of live.items) drawItem(pen, item, about.appearance.text);
  }
  const gaze = live.gaze ?? [];
  const latest = gaze.slice(-4).findLast(([, y]) => y !== null);
  // A white edge under a strong colour shows on any picture.
  for (const { stroke, thickness } of [{ stroke: "#fff", thickness: 0.6 }, { stroke: "#e5178c", thickness: 0.36 }]) {
    pen.strokeStyle = stroke;
    pen.lineWidth = thickness * unit * 0.6;
    line(pen, gaze);
    pen.lineWidth = thickness * unit;
    if (latest) circle(pen, ...latest, 1.5 * unit);
    if (latest) pen.stroke();
  }
}

export function drawHead(live) {
  const { pen, width, height } = clear("head");
  pen.strokeStyle = colour("line");
  pen.lineWidth = 2;
  pen.roundRect(0.25 * width, 0.2 * height, 0.5 * width, 0.6 * height, 8);
  pen.stroke();
  pen.fillStyle = colour(live.well_placed ? "good" : "warn");
  for (const eye of Object.values(live.head ?? {})) {
    const [x, y, z] = eye.map((value) => Math.min(Math.max(value, 0), 1));
    circle(pen, x * width, y * height, (0.055 - 0.04 * z) * width);
    pen.fill();
  }
}

export function drawHeart(points) {
  const { pen, width, height } = clear("heart");
  pen.strokeStyle = "#f08a9b";
  pen.lineWidth = Math.max(width / 180, 1.5);
  line(pen, points.map(([x, y]) => [x * width, y === null ? null : (0.92 - 0.84 * y) * height]));
}
