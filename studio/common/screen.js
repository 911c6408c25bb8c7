// Draws the participant's screen from its items, as experiment/screen/mirror.py describes them.

const SMALLEST_PX = 8;
const LINE_HEIGHT = 1.15;
const SHRINK = 0.92;

function wrapped(pen, text, width) {
  const lines = [];
  for (const paragraph of text.split("\n")) {
    lines.push("");
    for (const word of paragraph.split(" ")) {
      if (lines.at(-1) && pen.measureText(lines.at(-1) + word).width > width) lines.push("");
      lines[lines.length - 1] += `${word} `;
    }
  }
  return lines.map((line) => line.trim());
}

// As in the real window, letters shrink until the text fits its box.
function drawText(pen, { text, rect: [x, y, width, height], height_px }, font) {
  let lines = [];
  let size = height_px;
  while (true) {
    pen.font = `${size}px ${JSON.stringify(font)}, sans-serif`;
    lines = wrapped(pen, text, width);
    if (lines.length * LINE_HEIGHT * size <= height || size <= SMALLEST_PX) break;
    size *= SHRINK;
  }
  const top = y + height / 2 - (LINE_HEIGHT * size * (lines.length - 1)) / 2;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  lines.forEach((line, index) => pen.fillText(line, x + width / 2, top + index * LINE_HEIGHT * size, width));
}

/** In screen pixels. `picture` gives the image of an id, which is passed over until it has loaded. */
export function drawItem(pen, item, appearance, picture) {
  const [x, y, width, height] = item.rect;
  pen.fillStyle = pen.strokeStyle = item.colour ?? appearance.text;
  pen.beginPath();
  if ("text" in item) return drawText(pen, item, appearance.font);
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
