// The strips under the picture. In each, x is the time in seconds and y runs from 0 at the top to 1.

const MOST_REGIONS = 6;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const span = (start, end, kind, title) =>
  shape("rect", { x: start, y: 0, width: Math.max(end - start, 0), height: 1, class: kind }, shape("title", {}, title));

function range(curve) {
  const values = curve.map(([, value]) => value).filter((value) => value !== null);
  return values.length ? [Math.min(...values), Math.max(...values)] : null;
}

const level = (value, [low, high]) => 0.92 - (0.84 * (value - low)) / (high - low || 1);

function line(curve, limits, kind) {
  const steps = curve.map(([time, value], at) =>
    value === null ? "" : `${at && curve[at - 1][1] !== null ? "L" : "M"}${time} ${level(value, limits).toFixed(3)}`,
  );
  return shape("path", { d: steps.join(""), class: `curve ${kind}` });
}

function valueAt(curve, time, digits, unit) {
  const value = (curve.find(([at]) => at >= time) ?? curve.at(-1))[1];
  return value === null ? "–" : value.toFixed(digits) + unit;
}

// Fills the container, and returns a function that moves the playhead and the readings to a time.
export function drawCharts(container, { charts, trials, duration_s }, seek) {
  const readings = [];
  const playhead = element("div", { id: "playhead" });
  let now = 0;
  container.replaceChildren();

  function strip(name, height, label, shapes) {
    const svg = shape("svg", { height, viewBox: `0 0 ${duration_s} 1`, preserveAspectRatio: "none" }, ...shapes);
    svg.onpointerdown = svg.onpointermove = (event) => {
      if (!(event.buttons & 1)) return;
      const { left, width } = svg.getBoundingClientRect();
      const jump = event.type === "pointerdown" && event.target.dataset.start;
      // A hand that shakes in a click must not undo the jump.
      if (event.type === "pointerdown") svg.dataset.jumped = jump ? "yes" : "";
      if (jump) seek(Number(jump));
      else if (!svg.dataset.jumped) seek(((event.clientX - left) / width) * duration_s);
    };
    container.append(element("div", { className: `row ${name}-row` }, element("div", {}, ...label), svg));
  }

  function reading(title, text) {
    const output = element("b");
    readings.push((time) => (output.textContent = text(time)));
    return [`${title} `, output];
  }

  if (trials.length > 1) {
    const name = (time) => trials.findLast(([start]) => start <= time)?.[2] ?? "";
    strip("trial", 12, reading("Trial", name), trials.map(([start, end, title]) => span(start, end, "trial", title)));
  }
  if (charts.dispersion) {
    const { curve, threshold_deg, passages, igdi, viewers } = charts.dispersion;
    /** @type {[number, number]} */
    const limits = [0, Math.max(range(curve)[1], threshold_deg)];
    const y = level(threshold_deg, limits);
    const shaded = passages.map(([start, end]) => {
      const box = span(start, end, "passage", `Gaze diverges from ${start.toFixed(2)} to ${end.toFixed(2)} s`);
      box.dataset.start = start;
      return box;
    });
    const jump = (id, text, find) =>
      element("button", { id, disabled: !passages.length, onclick: () => seek(find()[0]) }, text);
    const label = [
      ...reading("Dispersion", (time) => valueAt(curve, time, 1, "°")),
      element("small", {}, `iGDI ${igdi.toFixed(2)}, threshold ${threshold_deg.toFixed(1)}°, n = ${viewers}`),
      jump("earlier", "‹ Previous", () => passages.findLast(([start]) => start < now - 0.3) ?? passages.at(-1)),
      jump("later", "Next divergence ›", () => passages.find(([start]) => start > now + 0.001) ?? passages[0]),
    ];
    const threshold = shape("line", { x1: 0, x2: duration_s, y1: y, y2: y, class: "threshold" });
    const marks = [threshold, line(curve, limits, "")];
    for (const mark of marks) mark.style.pointerEvents = "none";
    strip("dispersion", 64, label, [...shaded, ...marks]);
  }
  const rates = charts.heart && range(charts.heart);
  if (rates || charts.wave) {
    const label = reading("Heart rate", (time) => valueAt(charts.heart, time, 0, " bpm"));
    label.push(element("small", {}, rates ? `from ${rates[0].toFixed(0)} to ${rates[1].toFixed(0)}` : "no usable beats"));
    const wave = charts.wave ? [line(charts.wave, range(charts.wave), "wave")] : [];
    strip("heart", 38, label, [...wave, ...(rates ? [line(charts.heart, rates, "heart")] : [])]);
  }
  const total = (shares) => shares.reduce((sum, share) => sum + share, 0);
  const regions = Object.entries(charts.regions).sort(([, a], [, b]) => total(b) - total(a));
  for (const [name, shares] of regions.slice(0, MOST_REGIONS)) {
    const step = duration_s / shares.length;
    const outline = shares.map((share, at) => `V${1 - share}H${(at + 1) * step}`).join("");
    const share = (time) => `${Math.round(100 * shares[Math.min(Math.floor(time / step), shares.length - 1)])}%`;
    strip("region", 15, reading(`Gaze on ${name}`, share), [shape("path", { d: `M0 1${outline}V1Z`, class: "share" })]);
  }
  container.append(playhead);
  return (time) => {
    now = time;
    playhead.style.setProperty("--progress", time / duration_s);
    for (const update of readings) update(time);
  };
}
