// The two canvases: the intervals of the whole session, and the wave of the stretch in view.

export const VIEW_S = 15;
const BLUE = "#0072b2", ORANGE = "#d55e00", GREEN = "#00795a", GREY = "#59646e";

// A cleared canvas, and the function that places a time on it.
function prepare(id, fromS, toS) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById(id));
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px sans-serif";
  return { pen, height, x: (timeS) => ((timeS - fromS) / (toS - fromS)) * width };
}

export const appliedRows = (state) => state.corrections.filter(({ fault }) => !fault).map(({ row }) => row);

export function drawOverview(state, startS) {
  const { pen, height, x } = prepare("overview", state.span_s[0], state.span_s[1]);
  pen.fillStyle = "#d7e9f5";
  pen.fillRect(x(startS), 0, Math.max(3, x(startS + VIEW_S) - x(startS)), height);
  for (const [timeS, intervalMs, trusted] of state.beats) {
    const size = trusted ? 1.5 : 4;
    const level = Math.min(Math.max((intervalMs - 300) / 1300, 0.05), 0.9);
    pen.fillStyle = trusted ? BLUE : ORANGE;
    pen.fillRect(x(timeS) - size / 2, height * (1 - level), size, size);
  }
  pen.fillStyle = GREEN;
  for (const [, timeS, endS] of appliedRows(state)) {
    pen.fillRect(x(timeS) - 1.5, 0, x(endS ?? timeS) - x(timeS) + 3, 9);
  }
}

function drawBeats({ pen, height, x }, beats, startS) {
  beats.forEach(([timeS, intervalMs, trusted, reason], index) => {
    const beforeS = beats[index - 1]?.[0] ?? timeS;
    if (timeS < startS || beforeS > startS + VIEW_S) return;
    // Behind what is already drawn, since a reason may run on over this interval.
    Object.assign(pen, { fillStyle: "#fbe3d0", globalCompositeOperation: "destination-over" });
    if (!trusted) pen.fillRect(x(beforeS), 0, x(timeS) - x(beforeS), height);
    pen.globalCompositeOperation = "source-over";
    pen.fillStyle = trusted ? GREY : ORANGE;
    pen.fillRect(x(timeS) - 0.5, 40, 1, height - 80);
    if (trusted) pen.fillText(`${Math.round(intervalMs)} ms`, x(beforeS) + 6, height - 24, x(timeS) - x(beforeS) - 10);
    // A reason is written once for a run of intervals, which gives it room.
    else if (index && (reason !== beats[index - 1][3] || beforeS < startS)) {
      pen.fillText(reason, Math.max(x(beforeS), 0) + 6, height - 8);
    }
  });
}

function drawSignal({ pen, height, x }, wave, gapsS) {
  const values = wave.map(([, value]) => value);
  const low = Math.min(...values);
  const range = Math.max(...values) - low || 1;
  const inView = gapsS.filter(([fromS, toS]) => toS > wave[0]?.[0] && fromS < wave.at(-1)?.[0]);
  pen.beginPath();
  for (const [timeS, value] of wave) {
    const y = height - 45 - ((value - low) / range) * (height - 90);
    if (inView.some(([fromS, toS]) => timeS > fromS && timeS <= toS)) pen.moveTo(x(timeS), y);
    else pen.lineTo(x(timeS), y);
  }
  Object.assign(pen, { strokeStyle: BLUE, lineWidth: 1.5 });
  pen.stroke();
}

const LABELS = { add: "added", remove: "removed", reject: "rejected" };

function drawCorrection({ pen, height, x }, [action, timeS, endS]) {
  Object.assign(pen, { strokeStyle: GREEN, fillStyle: GREEN, lineWidth: 2, textAlign: "center" });
  pen.setLineDash(action === "remove" ? [5, 5] : []);
  if (action === "reject") pen.strokeRect(x(timeS), 40, x(endS) - x(timeS), height - 80);
  else {
    pen.beginPath();
    pen.moveTo(x(timeS), 40);
    pen.lineTo(x(timeS), height - 40);
    pen.stroke();
  }
  pen.fillText(LABELS[action], (x(timeS) + x(endS ?? timeS)) / 2, action === "remove" ? 24 : 36);
}

// `held` is the stretch of a click or drag that has not yet been saved.
export function drawWave(state, startS, wave, held) {
  const plot = prepare("wave", startS, startS + VIEW_S);
  const { pen, height, x } = plot;
  drawBeats(plot, state.beats, startS);
  drawSignal(plot, wave, state.gaps_s);
  pen.fillStyle = "#17222d";
  pen.fillText(`${Math.round(startS - state.span_s[0])} s into the recording (time_s ${startS.toFixed(2)})`, 8, 15);
  for (const row of appliedRows(state)) drawCorrection(plot, row);
  pen.fillStyle = "#00795a33";
  if (held) pen.fillRect(x(Math.min(...held)) - 3, 40, Math.abs(x(held[1]) - x(held[0])) + 6, height - 80);
}
