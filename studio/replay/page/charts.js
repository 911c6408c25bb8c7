// The strips under the picture. In each, x is the time in seconds and y runs from 0 at the top to 1.

import { button, el, fill, svg } from "../common/dom.js";
import { level, pathThrough, rangeOf, shareAcross } from "../common/plots.js";

const MOST_REGIONS = 6;
// A hand that shakes by less in a click has not dragged.
const DRAG_PX = 4;
// "Previous" passes over a passage that began less long ago.
const JUST_BEGUN_S = 0.3;

function span(startS, endS, title, attributes) {
  return svg(
    "rect",
    { x: startS, y: 0, width: Math.max(endS - startS, 0), height: 1, ...attributes },
    svg("title", {}, title),
  );
}

function curve(points, limits, kind = "") {
  const placed = points.map(([timeS, value]) => [
    timeS,
    value === null ? null : level(value, limits).toFixed(3),
  ]);
  return svg("path", { d: pathThrough(placed), class: `curve ${kind}` });
}

function valueAt(points, timeS, digits, unit) {
  const value = (points.find(([atS]) => atS >= timeS) ?? points.at(-1))[1];
  return value === null ? "–" : value.toFixed(digits) + unit;
}

// A click on a passage goes to its start. A drag scrubs from wherever it began, and goes on outside the strip.
function makeScrubbable(strip, durationS, seek) {
  let press = null;
  const follow = (event) => seek(shareAcross(strip, event) * durationS);
  strip.onpointerdown = (event) => {
    if (event.button !== 0) return;
    const passageS = event.target.dataset.start;
    press = { x: event.clientX, isDragged: false };
    strip.setPointerCapture(event.pointerId);
    if (passageS) seek(Number(passageS));
    else follow(event);
  };
  strip.onpointermove = (event) => {
    if (!press) return;
    press.isDragged ||= Math.abs(event.clientX - press.x) >= DRAG_PX;
    if (press.isDragged) follow(event);
  };
  strip.onlostpointercapture = () => (press = null);
}

function trialStrip(trials) {
  return {
    kind: "trial",
    height: 12,
    title: "Trial",
    reading: (timeS) => trials.findLast(([startS]) => startS <= timeS)?.[2] ?? "",
    shapes: trials.map(([startS, endS, name]) => span(startS, endS, name, { class: "trial" })),
  };
}

function dispersionStrip({ curve: points, threshold_deg, passages, igdi, viewers }, durationS, seek, nowS) {
  const limits = [0, Math.max(rangeOf(points)[1], threshold_deg)];
  const y = level(threshold_deg, limits);
  const shaded = passages.map(([startS, endS]) =>
    span(startS, endS, `Gaze diverges from ${startS.toFixed(2)} to ${endS.toFixed(2)} s`, {
      class: "passage",
      "data-start": startS,
    }),
  );
  const previous = () => passages.findLast(([startS]) => startS < nowS() - JUST_BEGUN_S) ?? passages.at(-1);
  const next = () => passages.find(([startS]) => startS > nowS() + 0.001) ?? passages[0];
  const jump = (id, text, find) =>
    button(text, () => seek(find()[0]), { id, class: "small", disabled: !passages.length });
  return {
    kind: "dispersion",
    height: 62,
    title: "Dispersion",
    reading: (timeS) => valueAt(points, timeS, 1, "°"),
    under: [
      el("small", {}, `iGDI ${igdi.toFixed(2)}, threshold ${threshold_deg.toFixed(1)}°, n = ${viewers}`),
      jump("earlier", "‹ Previous", previous),
      jump("later", "Next divergence ›", next),
    ],
    shapes: [
      ...shaded,
      svg("line", { x1: 0, x2: durationS, y1: y, y2: y, class: "threshold" }),
      curve(points, limits),
    ],
  };
}

function heartStrip({ heart, wave }) {
  const rates = heart && rangeOf(heart);
  if (!rates && !wave) return null;
  const range = rates ? `from ${rates[0].toFixed(0)} to ${rates[1].toFixed(0)}` : "no usable beats";
  const curves = [wave && curve(wave, rangeOf(wave), "wave"), rates && curve(heart, rates, "heart")];
  return {
    kind: "heart",
    height: 36,
    title: "Heart rate",
    reading: (timeS) => valueAt(heart, timeS, 0, " bpm"),
    under: el("small", {}, range),
    shapes: curves.filter(Boolean),
  };
}

function regionStrips(regions, durationS) {
  const total = (shares) => shares.reduce((sum, share) => sum + share, 0);
  const mostWatched = Object.entries(regions).sort(([, a], [, b]) => total(b) - total(a));
  return mostWatched.slice(0, MOST_REGIONS).map(([name, shares]) => {
    const stepS = durationS / shares.length;
    const outline = shares.map((share, at) => `V${1 - share}H${(at + 1) * stepS}`).join("");
    return {
      kind: "region",
      height: 15,
      title: `Gaze on ${name}`,
      reading: (timeS) =>
        `${Math.round(100 * shares[Math.min(Math.floor(timeS / stepS), shares.length - 1)])}%`,
      shapes: [svg("path", { d: `M0 1${outline}V1Z`, class: "share" })],
    };
  });
}

/** Fills the container, and returns a function that moves the playhead and the readings to a time. */
export function drawCharts(container, { charts, trials, duration_s }, seek) {
  let nowS = 0;
  const strips = [
    trials.length > 1 && trialStrip(trials),
    charts.dispersion && dispersionStrip(charts.dispersion, duration_s, seek, () => nowS),
    heartStrip(charts),
    ...regionStrips(charts.regions, duration_s),
  ].filter(Boolean);
  const outputs = strips.map(() => el("b", { class: "clipped" }));
  const rows = strips.map(({ kind, height, title, under, shapes }, at) => {
    const strip = svg(
      "svg",
      { height, viewBox: `0 0 ${duration_s} 1`, preserveAspectRatio: "none" },
      ...shapes,
    );
    makeScrubbable(strip, duration_s, seek);
    const reading = el(
      "div",
      { class: "reading" },
      el("span", { class: "clipped", title }, title),
      outputs[at],
    );
    return el("div", { class: `strip ${kind}-row` }, el("div", {}, reading, under), strip);
  });
  const playhead = el("div", { id: "playhead" });
  fill(container, rows, playhead);
  return (timeS) => {
    nowS = timeS;
    playhead.style.setProperty("--progress", timeS / duration_s);
    strips.forEach((strip, at) => (outputs[at].textContent = strip.reading(timeS)));
  };
}
