// The devices' signals as they come.

import { post } from "../common/api.js";
import { guarded, problemCallout } from "../common/dialogs.js";
import { button, callout, changeDetector, el, fill, firstClickOnly, titled } from "../common/dom.js";
import { followJob } from "../common/jobs.js";
import { drawGaze, drawHead, drawHeart, fitScreen, surface } from "../common/plots.js";

const READ_EVERY_MS = 80;
let isWatching = false;

/** Lets the devices go, also as the page closes. */
export function stopWatching() {
  if (isWatching) {
    fetch("../common/cancel", {
      method: "POST",
      body: JSON.stringify({ name: "watch" }),
      keepalive: true,
    }).catch(() => {});
  }
}
addEventListener("pagehide", stopWatching);

function figuresInWords({ figures: { valid, rate_hz, rms_s2s_deg, distance_mm }, streams }) {
  if (!streams.includes("gaze")) return "No eye tracker is set.";
  const parts = [
    rate_hz != null && `${rate_hz} Hz`,
    valid != null && `${Math.round(100 * valid)}% valid`,
    rms_s2s_deg != null && `jitter ${rms_s2s_deg.toFixed(2)}°`,
    distance_mm != null && `${Math.round(distance_mm / 10)} cm away`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function placementInWords({ head, well_placed }) {
  if (!Object.keys(head).length) return "No position is reported";
  return well_placed ? "Well placed" : "Move into the box";
}

export function signalsPage(store) {
  const [gaze, head, heart] = ["Gaze on the screen", "Where the eyes are", "The pulse or the ECG"].map(
    (words) => el("canvas", { role: "img", "aria-label": words }),
  );
  const figures = el("small");
  const headNote = el("small");
  const heartNote = el("small");
  const messages = el("div", { class: "stack" });
  const panel = (title, canvas, note, name = "") =>
    el("div", { class: `card ${name}` }, el("h2", {}, title), canvas, note);
  const panels = el(
    "div",
    { class: "signals", hidden: true },
    panel("Gaze", gaze, figures, "gaze"),
    panel("Head", head, headNote),
    panel("Heart", heart, heartNote),
  );
  let haveNotesChanged;

  function draw({ items: [reading] }) {
    if (!reading) return;
    panels.hidden = false;
    const plot = surface(gaze);
    fitScreen(plot, reading.screen_px, plot.colour("night"));
    drawGaze(plot.pen, reading.gaze, reading.screen_px[1]);
    drawHead(head, reading.head, reading.well_placed);
    drawHeart(heart, reading.heart);
    figures.textContent = figuresInWords(reading);
    headNote.textContent = placementInWords(reading);
    const heartHz = reading.rate_hz.ecg ?? reading.rate_hz.ppg;
    heartNote.textContent = heartHz ? `${Math.round(heartHz)} samples a second` : "No heart sensor is set";
    const notes = [
      ...Object.values(reading.alarms).map((text) => ["problem", text]),
      ...reading.warnings.map((text) => ["warning", text]),
      ...(reading.is_simulated ? [["info", "These signals are simulated, not a person's."]] : []),
    ];
    if (haveNotesChanged(notes)) {
      fill(
        messages,
        notes.map(([kind, text]) => callout(kind, text)),
      );
    }
  }

  async function watch() {
    await store.sync();
    if (!store.isSaved || store.problems.length) {
      throw new Error("Mend the settings first, as the line below says.");
    }
    isWatching = true;
    start.hidden = true;
    stop.hidden = false;
    stop.focus();
    fill(messages, el("progress", { "aria-label": "Opening the devices" }));
    haveNotesChanged = changeDetector();
    try {
      await followJob(await post("watch"), el("div"), draw, READ_EVERY_MS);
      fill(messages);
    } catch (error) {
      fill(messages, problemCallout(error));
    }
    isWatching = false;
    start.hidden = false;
    stop.hidden = true;
    panels.hidden = true;
    start.focus();
  }
  const start = button("Show the signals", guarded(watch), { class: "primary" });
  const stop = button("Stop", firstClickOnly(stopWatching), { hidden: true });
  const heading = titled(
    "Live signals",
    "Sit in front of the tracker, and put the sensor on. Nothing is kept.",
  );
  return [el("div", { class: "row spread" }, heading, start, stop), panels, messages];
}
