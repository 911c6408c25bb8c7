// Turns clicks into edits of the corrections, and keeps this tab's undo history.
import { VIEW_S, appliedRows, drawOverview, drawWave } from "./plots.js";

const REACH_S = 0.15, DRAG_PX = 8, DOUBLE_CLICK_MS = 500;
const element = (id) => document.getElementById(id);
const say = (text) => (element("message").textContent = text);

async function ask(path, body) {
  const options = body ? { method: "POST", body: JSON.stringify(body) } : {};
  const reply = await fetch(path, options).catch(() => {
    throw new Error("Nothing can be saved: `adgaze pulse` is no longer running.");
  });
  const answer = await reply.json();
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

let state = await ask("state");
let startS = state.span_s[0];
let view = { wave: [], rmssd: null };
// The press that is under way, and a click that waits to see whether a second one follows.
let press = null, click = null;
// Kept through a reload. Each tab has its own, and takes back only what it did itself.
const history = JSON.parse(sessionStorage.getItem(location.pathname)) ?? { undo: [], redo: [] };
let work = Promise.resolve();

// Steps run one after another, so that each sees the result of the last.
function queue(step) {
  work = work.then(step).catch((error) => say(error.message));
}

function rmssdText(what, rmssd) {
  const text = (ms) => (ms === null ? "none" : `${ms.toFixed(1)} ms`);
  const now = text(rmssd.ms), detected = text(rmssd.detected_ms);
  const notes = [rmssd.reason, now === detected ? "" : `${detected} before corrections`].filter(Boolean);
  return `RMSSD ${what}: ${now}${notes.length ? ` (${notes.join("; ")})` : ""}`;
}

function button(label, onclick) {
  return Object.assign(document.createElement("button"), { textContent: label, onclick: once(onclick) });
}

// The second click of a double click is ignored.
const once = (action) => (event) => event.detail > 1 || action();

function listCorrections() {
  const since = (timeS) => (timeS - state.span_s[0]).toFixed(2);
  const items = state.corrections.map(({ row, fault }) => {
    const [action, timeS, endS] = row;
    const item = document.createElement("li");
    item.append(button("Take back", () => queue(() => save({ drop: [row] }))));
    if (fault) {
      item.className = "fault";
      item.append(`Not applied: ${fault}`);
      return item;
    }
    item.append(button("Show", () => goTo(timeS - VIEW_S / 2)));
    if (action === "reject") item.append(`Rejected from ${since(timeS)} to ${since(endS)} s`);
    else item.append(`Beat ${action === "add" ? "added" : "removed"} at ${since(timeS)} s`);
    return item;
  });
  element("corrections").replaceChildren(...(items.length ? items : ["None."]));
}

function problem() {
  if (state.unreadable) return `${state.unreadable} Until the file is mended, beats are shown as detected.`;
  const faulty = state.corrections.some(({ fault }) => fault);
  return faulty ? "Some saved corrections cannot be applied, so analysis leaves this person out. Take them back below." : "";
}

function draw() {
  drawOverview(state, startS);
  drawWave(state, startS, view.wave, press?.spanS ?? click?.spanS);
  const middleS = startS + VIEW_S / 2;
  const trial = state.trials.findLast((one) => one.start_s <= middleS && middleS < one.end_s);
  element("rmssd-view").textContent = view.rmssd ? rmssdText("in view", view.rmssd) : "";
  element("rmssd-trial").textContent = trial ? rmssdText(`of ${trial.trial}`, trial.rmssd) : "";
  element("problem").textContent = problem();
  element("problem").hidden = !problem();
  for (const name of ["undo", "redo"]) element(name).toggleAttribute("disabled", !history[name].length);
}

async function loadView() {
  const wantedS = startS;
  const loaded = await ask(`view?start_s=${wantedS}&end_s=${wantedS + VIEW_S}`);
  if (wantedS === startS) view = loaded;
  draw();
}

function goTo(timeS) {
  flushClick();
  startS = Math.max(state.span_s[0], Math.min(timeS, state.span_s[1] - VIEW_S));
  queue(loadView);
}

async function refresh() {
  state = await ask("state");
  listCorrections();
  await loadView();
}

// `noteSaved` updates the history, once the edit is in the file.
async function send(edit, noteSaved) {
  try {
    await ask("edit", edit);
    noteSaved();
  } finally {
    sessionStorage.setItem(location.pathname, JSON.stringify(history));
    await refresh();
  }
  say(`Saved. Corrections: ${state.corrections.length}.`);
}

function save({ put = [], drop = [] }) {
  return send({ put, drop }, () => {
    history.undo.push({ put: drop, drop: put });
    history.redo = [];
  });
}

function retrace(from, to) {
  flushClick();
  queue(async () => {
    const edit = history[from].at(-1);
    if (!edit) return;
    const has = (row) => state.corrections.some((one) => String(one.row) === String(row));
    // What another tab has already taken back cannot be, and must not block the steps before it.
    if (!edit.drop.every(has) || edit.put.some(has)) history[from].pop();
    const timeS = [...edit.put, ...edit.drop][0][1];
    if (timeS < startS || timeS > startS + VIEW_S) goTo(timeS - VIEW_S / 2);
    await send(edit, () => {
      history[from].pop();
      history[to].push({ put: edit.drop, drop: edit.put });
    });
  });
}

async function correctAt(timeS) {
  const distanceS = (otherS) => Math.abs(otherS - timeS);
  const byHand = appliedRows(state).filter(([action]) => action !== "reject");
  const marksS = [...byHand.map(([, atS]) => atS), ...state.beats.map(([atS]) => atS)];
  const [markS] = marksS.filter((atS) => distanceS(atS) <= REACH_S).toSorted((a, b) => distanceS(a) - distanceS(b));
  if (markS === undefined) return save({ put: [["add", await ask(`snap?near_s=${timeS}`), null]] });
  const row = byHand.find(([, atS]) => atS === markS);
  return save(row ? { drop: [row] } : { put: [["remove", markS, null]] });
}

function flushClick() {
  if (!click) return;
  const [timeS] = click.spanS;
  clearTimeout(click.timer);
  click = null;
  queue(() => correctAt(timeS).finally(draw));
}

const share = (event) => Math.min(Math.max(event.offsetX / event.target.clientWidth, 0), 1);
const timeAt = (event) => startS + share(event) * VIEW_S;
const wave = element("wave");

wave.onpointerdown = (event) => {
  if (event.button !== 0 || event.ctrlKey) return;
  if (click && Math.abs(event.offsetX - click.x) < DRAG_PX) {
    clearTimeout(click.timer);
    click = null;
    say("A double click changes nothing. Click once.");
    draw();
    return;
  }
  flushClick();
  wave.setPointerCapture(event.pointerId);
  press = { x: event.offsetX, dragged: false, spanS: [timeAt(event), timeAt(event)] };
};
wave.onpointermove = (event) => {
  if (!press) return;
  press.spanS[1] = timeAt(event);
  press.dragged ||= Math.abs(event.offsetX - press.x) >= DRAG_PX;
  draw();
};
wave.onpointerup = (event) => {
  if (!press) return;
  const { x, spanS, dragged } = press;
  press = null;
  // A drag that came back to its start is a changed mind.
  if (Math.abs(event.offsetX - x) >= DRAG_PX) queue(() => save({ put: [["reject", Math.min(...spanS), Math.max(...spanS)]] }));
  else if (!dragged) click = { x, spanS, timer: setTimeout(flushClick, DOUBLE_CLICK_MS) };
  draw();
};
function cancelPress() {
  press = null;
  draw();
}
wave.onpointercancel = cancelPress;

element("overview").onclick = (event) => {
  const [firstS, lastS] = state.span_s;
  goTo(firstS + share(event) * (lastS - firstS) - VIEW_S / 2);
};
const step = (direction) => goTo(startS + direction * 0.8 * VIEW_S);
const undo = () => retrace("undo", "redo"), redo = () => retrace("redo", "undo");
element("earlier").onclick = () => step(-1);
element("later").onclick = () => step(1);
element("undo").onclick = undo;
element("redo").onclick = redo;
element("fault").onclick = () => {
  const beat = state.beats.find(([timeS, , trusted]) => !trusted && timeS > startS + VIEW_S);
  say(beat ? "" : "No later interval is rejected.");
  if (beat) goTo(beat[0] - VIEW_S / 2);
};
addEventListener("keydown", (event) => {
  const command = event.ctrlKey || event.metaKey;
  const actions = command
    ? { z: event.shiftKey ? redo : undo, y: redo }
    : { arrowleft: () => step(-1), arrowright: () => step(1), escape: cancelPress };
  const action = event.altKey ? undefined : actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("resize", draw);

// Another tab, or a spreadsheet, may change the file.
async function follow() {
  if ((await ask("version")) === state.version) return;
  say("");
  await refresh();
}
setInterval(() => queue(follow), 1000);

listCorrections();
await loadView();
document.querySelector("h1").textContent = `${state.signal === "ecg" ? "ECG" : "Pulse"} of ${state.participant}`;
