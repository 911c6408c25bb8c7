// A video's curves, one panel above the other, with a cursor that reads them all.

import { el, fill, svg } from "../common/dom.js";
import { shareAcross } from "../common/plots.js";
import { colourOf, swatch } from "./parts.js";

const WIDTH = 1000;
const HEIGHT = 100;

function printed(panel, value) {
  const text = panel.is_share ? `${Math.round(100 * value)}%` : value.toFixed(Math.abs(value) >= 10 ? 0 : 2);
  return text.replace(/^-(?=0\.0*$)/, "").replace("-", "−");
}

/** Runs of points with no gap between them. */
function runs(points) {
  const found = [];
  for (const point of points) {
    if (found.at(-1)?.at(-1).end_s === point.time_s) found.at(-1).push(point);
    else found.push([point]);
  }
  return found;
}

/** The means decide it. The interval of a few people may be vast, and is cut off rather than flatten the curve. */
function rangeOf(panel) {
  if (panel.is_share) return [0, 1];
  const points = panel.curves.flatMap((curve) => curve.points).filter((point) => point.mean != null);
  const least = Math.min(...points.map((point) => point.mean));
  const most = Math.max(...points.map((point) => point.mean));
  const room = most - least || 1;
  const low = Math.min(...points.map((point) => point.low ?? point.mean));
  const high = Math.max(...points.map((point) => point.high ?? point.mean));
  return low < high ? [Math.max(low, least - room), Math.min(high, most + room)] : [least, least + 1];
}

function plot(video, panel, range) {
  const [low, high] = range;
  const x = (timeS) => (WIDTH * timeS) / video.duration_s;
  const at = (point, value) =>
    `${x((point.time_s + point.end_s) / 2)},${HEIGHT * (1 - (value - low) / (high - low))}`;
  const shaded = video.shots
    .filter((_, number) => number % 2)
    .map((shot) =>
      svg("rect", { class: "shot", x: x(shot.time_s), width: x(shot.end_s - shot.time_s), height: HEIGHT }),
    );
  const curves = panel.curves.map(({ level, points }) => {
    const colour = colourOf(video.levels.indexOf(level));
    const bands = runs(points.filter((point) => point.low != null)).map((run) => {
      const outline = [
        ...run.map((point) => at(point, point.low)),
        ...run.toReversed().map((point) => at(point, point.high)),
      ];
      return svg("polygon", { points: outline.join(" "), fill: colour });
    });
    // The first point comes twice, so that one alone shows as a dot.
    const lines = runs(points.filter((point) => point.mean != null)).map((run) =>
      svg("polyline", {
        points: [run[0], ...run].map((point) => at(point, point.mean)).join(" "),
        stroke: colour,
      }),
    );
    return [bands, lines];
  });
  return svg(
    "svg",
    {
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": panel.title,
    },
    shaded,
    curves,
  );
}

function reading(panel, { mean, low, high, people }, colour) {
  const interval = low != null && ` ${printed(panel, low)} to ${printed(panel, high)},`;
  const details = el("small", {}, interval, ` n ${people}`);
  return el("span", {}, swatch(colour), el("b", {}, printed(panel, mean)), details);
}

export function timeline(video, hasName, isSplit) {
  const name = hasName && el("h3", {}, video.name);
  if (!video.panels.length) {
    return el(
      "div",
      {},
      name,
      el("p", { class: "soft" }, "Nobody in this group has a usable viewing of it."),
    );
  }
  const seconds = Math.max(
    ...video.panels.flatMap((panel) => panel.curves.map((curve) => curve.points.at(-1).time_s)),
  );
  const slider = el("input", {
    type: "range",
    min: 0,
    max: seconds,
    step: 1,
    value: 0,
    "aria-label": "Second of the video",
  });
  const time = el("b");
  const readings = video.panels.map(() => el("span", { class: "reading" }));
  const panels = video.panels.map((panel, at) => {
    const range = rangeOf(panel);
    const limits = el(
      "div",
      { class: "limits" },
      range.toReversed().map((value) => el("small", {}, printed(panel, value))),
    );
    const drawn = el("div", { class: "plot" }, plot(video, panel, range));
    drawn.onpointermove = (event) => read(Math.floor(video.duration_s * shareAcross(drawn, event)));
    return [
      el(
        "div",
        { class: "row spread panel-title" },
        el("h3", {}, panel.title, panel.unit && el("small", {}, ` ${panel.unit}`)),
        readings[at],
      ),
      limits,
      drawn,
    ];
  });
  const grid = el("div", { class: "panels" }, panels, time, slider);

  function read(second) {
    slider.value = second;
    const timeS = Number(slider.value);
    time.textContent = `${timeS} s`;
    grid.style.setProperty("--cursor", `${100 * Math.min((timeS + 0.5) / video.duration_s, 1)}%`);
    for (const [at, panel] of video.panels.entries()) {
      const figures = panel.curves.map(({ level, points }) => {
        const point = points.find((one) => one.time_s === timeS && one.mean != null);
        return point && reading(panel, point, colourOf(video.levels.indexOf(level)));
      });
      fill(readings[at], figures);
    }
  }

  slider.oninput = () => read(slider.value);
  read(0);
  const frames = video.frames.map((frame) => {
    const caption = `Shot ${frame.number}: ${frame.start_s.toFixed(1)} to ${frame.end_s.toFixed(1)} s`;
    return el(
      "figure",
      {},
      el("img", { src: frame.picture, alt: `Heat map of shot ${frame.number}` }),
      el("small", {}, caption),
    );
  });
  const keys = video.levels.map(
    (level, at) =>
      (level || isSplit) && el("span", { class: "key" }, swatch(colourOf(at)), level || "Everyone"),
  );
  const note =
    "First viewings, with 95% intervals. Every other shot is shaded. Among so many seconds, some peaks are chance.";
  return el(
    "div",
    { class: "stack timeline" },
    name,
    el("div", { class: "frames", tabIndex: 0, role: "group", "aria-label": "Shots" }, frames),
    el("div", { class: "row" }, keys.filter(Boolean)),
    grid,
    el("small", {}, note),
  );
}
