// The two canvases: the intervals of the whole session, and the wave of the stretch in view.

import { clamp } from "../common/numbers.js";
import { level, line, rangeOf, surface } from "../common/plots.js";

export const VIEW_S = 15;
// Rejected intervals, in the report's colour.
const ORANGE = "#d55e00";
// Above and below the wave, for words.
const MARGIN_PX = 45;
// Above and below the lines that mark beats.
const INSET_PX = 40;
// The intervals at the foot and at the top of the overview.
const SHORTEST_MS = 300;
const LONGEST_MS = 1600;

// A cleared canvas, and the function that places a time on it.
function timeline(canvas, fromS, toS) {
  const plot = surface(canvas);
  return { ...plot, x: (timeS) => ((timeS - fromS) / (toS - fromS)) * plot.width };
}

export const appliedRows = (state) => state.corrections.filter(({ fault }) => !fault).map(({ row }) => row);

export function drawOverview(canvas, state, startS) {
  const { pen, height, x, colour } = timeline(canvas, state.span_s[0], state.span_s[1]);
  pen.fillStyle = "#d7e9f5";
  pen.fillRect(x(startS), 0, Math.max(3, x(startS + VIEW_S) - x(startS)), height);
  for (const [timeS, intervalMs, trusted] of state.beats) {
    const size = trusted ? 1.5 : 4;
    const share = clamp((intervalMs - SHORTEST_MS) / (LONGEST_MS - SHORTEST_MS), 0.05, 0.9);
    pen.fillStyle = trusted ? colour("accent") : ORANGE;
    pen.fillRect(x(timeS) - size / 2, height * (1 - share), size, size);
  }
  pen.fillStyle = colour("ok");
  for (const [, timeS, endS] of appliedRows(state)) {
    pen.fillRect(x(timeS) - 1.5, 0, x(endS ?? timeS) - x(timeS) + 3, 9);
  }
}

function drawBeats({ pen, height, x, colour }, beats, startS) {
  beats.forEach(([timeS, intervalMs, trusted, reason], index) => {
    const beforeS = beats[index - 1]?.[0] ?? timeS;
    if (timeS < startS || beforeS > startS + VIEW_S) return;
    // Behind what is already drawn, since a reason may run on over this interval.
    Object.assign(pen, { fillStyle: "#fbe3d0", globalCompositeOperation: "destination-over" });
    if (!trusted) pen.fillRect(x(beforeS), 0, x(timeS) - x(beforeS), height);
    pen.globalCompositeOperation = "source-over";
    pen.fillStyle = trusted ? colour("soft") : ORANGE;
    pen.fillRect(x(timeS) - 0.5, INSET_PX, 1, height - 2 * INSET_PX);
    // A reason is written once for a run of intervals, which gives it room.
    const [, , , reasonBefore] = beats[index - 1] ?? [];
    if (trusted) {
      pen.fillText(`${Math.round(intervalMs)} ms`, x(beforeS) + 6, height - 24, x(timeS) - x(beforeS) - 10);
    } else if (index && (reason !== reasonBefore || beforeS < startS)) {
      pen.fillText(reason, Math.max(x(beforeS), 0) + 6, height - 8);
    }
  });
}

function drawSignal({ pen, height, x, colour }, wave, gapsS) {
  const limits = rangeOf(wave);
  const inView = gapsS.filter(([fromS, toS]) => toS > wave[0]?.[0] && fromS < wave.at(-1)?.[0]);
  const isInGap = (timeS) => inView.some(([fromS, toS]) => timeS > fromS && timeS < toS);
  Object.assign(pen, { strokeStyle: colour("accent"), lineWidth: 1.5 });
  line(
    pen,
    wave.map(([timeS, value]) => [
      x(timeS),
      isInGap(timeS) ? null : height * level(value, limits, MARGIN_PX / height),
    ]),
  );
}

const LABELS = { add: "added", remove: "removed", reject: "rejected" };

function drawCorrection({ pen, height, x, colour }, [action, timeS, endS]) {
  Object.assign(pen, {
    strokeStyle: colour("ok"),
    fillStyle: colour("ok"),
    lineWidth: 2,
    textAlign: "center",
  });
  pen.setLineDash(action === "remove" ? [5, 5] : []);
  if (action === "reject") pen.strokeRect(x(timeS), INSET_PX, x(endS) - x(timeS), height - 2 * INSET_PX);
  else {
    pen.beginPath();
    pen.moveTo(x(timeS), INSET_PX);
    pen.lineTo(x(timeS), height - INSET_PX);
    pen.stroke();
  }
  pen.fillText(LABELS[action], (x(timeS) + x(endS ?? timeS)) / 2, action === "remove" ? 27 : 38);
}

/** `heldS` are the stretches of the clicks and drags that have not yet been saved. */
export function drawWave(canvas, state, startS, wave, heldS, cursorS) {
  const plot = timeline(canvas, startS, startS + VIEW_S);
  const { pen, height, x, colour } = plot;
  drawBeats(plot, state.beats, startS);
  drawSignal(plot, wave, state.gaps_s);
  pen.fillStyle = colour("ink");
  pen.fillText(
    `${Math.round(startS - state.span_s[0])} s into the recording (time_s ${startS.toFixed(2)})`,
    8,
    13,
  );
  if (cursorS !== null) pen.fillRect(x(cursorS) - 1.5, 26, 3, height - 52);
  for (const row of appliedRows(state)) drawCorrection(plot, row);
  Object.assign(pen, { fillStyle: colour("ok"), globalAlpha: 0.2 });
  for (const [fromS, toS] of heldS) {
    pen.fillRect(
      x(Math.min(fromS, toS)) - 3,
      INSET_PX,
      Math.abs(x(toS) - x(fromS)) + 6,
      height - 2 * INSET_PX,
    );
  }
}
