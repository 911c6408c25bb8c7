const VIEW_S = 15, REACH_S = 0.15, BLUE = "#0072b2", ORANGE = "#d55e00";
const element = (id) => document.getElementById(id);
let state = await (await fetch("state")).json();
let startS = state.span_s[0], wave = [], pressS = null;

// A cleared canvas, and the function that places a time on it.
function prepare(canvas, fromS, toS) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px sans-serif";
  return { pen, height, x: (timeS) => ((timeS - fromS) / (toS - fromS)) * width };
}

function drawOverview() {
  const { pen, height, x } = prepare(element("overview"), ...state.span_s);
  pen.fillStyle = "#d7e9f5";
  pen.fillRect(x(startS), 0, Math.max(3, x(startS + VIEW_S) - x(startS)), height);
  for (const [timeS, intervalMs, trusted] of state.beats) {
    const size = trusted ? 1.5 : 4, level = Math.min(Math.max((intervalMs - 300) / 1300, 0.03), 0.97);
    pen.fillStyle = trusted ? BLUE : ORANGE;
    pen.fillRect(x(timeS) - size / 2, height * (1 - level), size, size);
  }
}

function drawWave() {
  const { pen, height, x } = prepare(element("wave"), startS, startS + VIEW_S);
  state.beats.forEach(([timeS, intervalMs, trusted, reason], index) => {
    const beforeS = state.beats[index - 1]?.[0] ?? timeS;
    if (timeS < startS || beforeS > startS + VIEW_S) return;
    pen.fillStyle = "#fbe3d0";
    if (!trusted) pen.fillRect(x(beforeS), 0, x(timeS) - x(beforeS), height);
    pen.fillStyle = trusted ? "#59646e" : ORANGE;
    pen.fillRect(x(timeS) - 0.5, 22, 1, height - 44);
    const label = trusted ? `${Math.round(intervalMs)} ms` : reason;
    if (index) pen.fillText(label, x(beforeS) + 6, height - 8, x(timeS) - x(beforeS) - 10);
  });
  const values = wave.map(([, value]) => value).filter((value) => value !== null);
  const low = Math.min(...values), range = Math.max(...values) - low || 1;
  pen.beginPath();
  wave.forEach(([timeS, value], index) => {
    const joined = index && wave[index - 1][1] !== null && timeS - wave[index - 1][0] < 0.25;
    if (value !== null) pen[joined ? "lineTo" : "moveTo"](x(timeS), height - 40 - ((value - low) / range) * (height - 80));
  });
  Object.assign(pen, { strokeStyle: BLUE, lineWidth: 1.5, fillStyle: "#17222d" });
  pen.stroke();
  const trial = state.trials.findLast(([, timeS]) => timeS <= startS + VIEW_S / 2)?.[0] ?? "";
  pen.fillText(`${Math.round(startS - state.span_s[0])} s into the recording   ${trial}`, 8, 15);
}

function draw() {
  drawOverview();
  drawWave();
  element("undo").disabled = !state.corrections.length;
}

async function goTo(timeS) {
  const wantedS = (startS = Math.max(state.span_s[0], Math.min(timeS, state.span_s[1] - VIEW_S)));
  const [fromMs, toMs] = [wantedS, wantedS + VIEW_S].map((seconds) => Math.max(0, Math.round(1000 * seconds)));
  const samples = await (await fetch(`wave/${fromMs}/${toMs}`)).json();
  if (wantedS === startS) wave = samples;
  draw();
}

async function save(corrections) {
  const reply = await fetch("state", { method: "PUT", body: JSON.stringify(corrections) }).catch(() => null);
  const body = reply ? await reply.json() : { error: "Not saved: `adgaze pulse` is no longer running." };
  if (reply?.ok) state = body;
  element("message").textContent = body.error ?? `Saved. Corrections: ${corrections.length}.`;
  draw();
}

function correct(fromS, toS) {
  if (toS - fromS > REACH_S) return save([...state.corrections, ["reject", fromS, toS]]);
  const beat = state.beats.find(([timeS]) => Math.abs(timeS - toS) <= REACH_S);
  if (!beat) return save([...state.corrections, ["add", toS, null]]);
  // Removing a beat that was added by hand takes that addition back.
  const others = state.corrections.filter(([action, timeS]) => action !== "add" || Math.abs(timeS - beat[0]) > 1e-6);
  return save(others.length < state.corrections.length ? others : [...others, ["remove", beat[0], null]]);
}

const share = (event) => event.offsetX / event.target.clientWidth;
element("overview").onclick = (event) => goTo(state.span_s[0] + share(event) * (state.span_s[1] - state.span_s[0]) - VIEW_S / 2);
element("wave").onpointerdown = (event) => (pressS = startS + share(event) * VIEW_S);
element("wave").onpointerup = (event) => {
  const releaseS = startS + share(event) * VIEW_S;
  if (pressS !== null) correct(Math.min(pressS, releaseS), Math.max(pressS, releaseS));
  pressS = null;
};
element("earlier").onclick = () => goTo(startS - 0.8 * VIEW_S);
element("later").onclick = () => goTo(startS + 0.8 * VIEW_S);
element("undo").onclick = () => save(state.corrections.slice(0, -1));
element("fault").onclick = () => {
  const beat = state.beats.find(([timeS, , trusted]) => !trusted && timeS > startS + VIEW_S);
  element("message").textContent = beat ? "" : "No later interval is rejected.";
  if (beat) goTo(beat[0] - VIEW_S / 2);
};
onresize = draw;
await goTo(startS);
document.querySelector("h1").textContent = `Pulse of ${state.participant}`;
