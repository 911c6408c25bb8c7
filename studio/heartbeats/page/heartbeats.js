// Shows one person's beats, and turns gestures into corrections.

import "../common/shell.js";
import { get, sleep, Stopped } from "../common/api.js";
import { notify } from "../common/dialogs.js";
import { byId, callout, fill } from "../common/dom.js";
import { place, rememberPlace } from "../common/drafts.js";
import { progressView } from "../common/jobs.js";
import { clamp } from "../common/numbers.js";
import { shareAcross } from "../common/plots.js";
import { watchGestures } from "./gestures.js";
import { historyOf, noteSaved, takeStep } from "./history.js";
import { deliver, discard, isOwn, keep, unsaved } from "./outbox.js";
import { listPeople, simulated } from "./people.js";
import { appliedRows, drawOverview, drawWave, VIEW_S } from "./plots.js";
import { listCorrections, showRmssd, showUnsaved } from "./summary.js";

const REACH_S = 0.15;
const FOLLOW_MS = 1000;
const STEP_S = 0.8 * VIEW_S;
// Listing people reads every session's head, so it is done once in this many looks.
const PEOPLE_EVERY = 10;
const say = (text) => (byId("message").textContent = text);

let participant = "";
let state = null;
let startS = Number(place("start_s"));
let view = { startS: NaN, wave: [], rmssd: null };
let work = Promise.resolve();

const whose = () => ({ simulated, participant, recording: state.recording });
const waiting = () =>
  unsaved().filter(({ request }) => request.participant === participant && request.simulated === simulated);

// Steps run one after another, so that each sees the result of the last.
function queue(step) {
  work = work.then(step).catch(fail);
  return work;
}

// Corrections can still be made while the studio is stopped, but not on a recording that may have gone.
function fail(error) {
  if (error instanceof Stopped) return;
  state = null;
  byId("editor").hidden = true;
  fill(byId("problem"));
  if (byId("state").textContent !== error.message) fill(byId("state"), callout("problem", error.message));
}

function draw() {
  if (!state) return;
  const isLoaded = view.startS === startS;
  const spansS = waiting().flatMap(({ request: { edit, near_s } }) => {
    const rows = near_s !== null ? [["add", near_s, null]] : [...edit.put, ...edit.drop];
    return rows.map(([, fromS, toS]) => [fromS, toS ?? fromS]);
  });
  drawOverview(byId("overview"), state, startS);
  drawWave(
    byId("wave"),
    state,
    startS,
    view.wave,
    [...spansS, gestures.heldS()].filter(Boolean),
    gestures.cursorS(),
  );
  showRmssd(state, startS, isLoaded && view.rmssd);
  const history = historyOf(whose());
  byId("undo").disabled = !history.undo.length && !waiting().some(isOwn);
  byId("redo").disabled = !history.redo.length;
}

async function loadView() {
  if (!state) return;
  const start_s = startS;
  view = {
    startS: start_s,
    ...(await get("view", { simulated, participant, start_s, end_s: start_s + VIEW_S })),
  };
  rememberPlace({ participant, simulated, start_s });
  draw();
}

const inRecording = (timeS) => clamp(timeS, state.span_s[0], state.span_s[1] - VIEW_S);

function goTo(timeS) {
  gestures.flush();
  startS = inRecording(timeS);
  draw();
  queue(async () => {
    if (view.startS !== startS) await loadView();
  });
}

const show = (timeS) => goTo(timeS - VIEW_S / 2);

function reveal(timeS) {
  if (timeS < startS || timeS > startS + VIEW_S) show(timeS);
}

async function refresh() {
  state = await get("state", { simulated, participant });
  startS = inRecording(startS || 0);
  fill(byId("state"));
  byId("editor").hidden = false;
  listCorrections(state, (row) => submit({ drop: [row] }), show);
  await loadView();
  fill(document.querySelector("h1"), `${state?.signal === "ecg" ? "ECG" : "Pulse"} of ${participant}`);
}

async function send() {
  let outcome = null;
  const obstacle = await deliver((correction, reply) => {
    if (reply.saved && isOwn(correction)) noteSaved(correction.request, correction.purpose, reply.saved);
    outcome = reply;
  });
  showUnsaved(unsaved(), obstacle, () => queue(() => giveUp(unsaved())));
  if (obstacle) say("");
  if (outcome && state) {
    await refresh();
    say(outcome.declined ?? `Saved. Corrections: ${state.corrections.length}.`);
  } else if (outcome?.declined) notify(outcome.declined, "problem");
  draw();
}

function giveUp(corrections) {
  discard(corrections);
  return send();
}

// The browser has it before anything is sent. Asking again for what still waits takes that back.
function submit({ put = [], drop = [], near_s = null }, purpose = "edit") {
  const request = { ...whose(), edit: { put, drop }, near_s };
  const twin =
    byId("unsaved").firstChild &&
    waiting().find((one) => JSON.stringify(one.request) === JSON.stringify(request));
  if (twin) discard([twin]);
  else keep(request, purpose);
  draw();
  queue(send);
}

function undoOrRedo(purpose) {
  gestures.flush();
  queue(() => {
    if (!state) return;
    const last = purpose === "undo" && waiting().findLast((one) => isOwn(one) && one.purpose === "edit");
    if (last) return giveUp([last]);
    const edit = takeStep(whose(), purpose);
    if (!edit) return;
    reveal([...edit.put, ...edit.drop][0][1]);
    keep({ ...whose(), edit, near_s: null }, purpose);
    return send();
  });
}

const byHand = () => appliedRows(state).filter(([action]) => action !== "reject");
const marksS = () => [...byHand().map(([, atS]) => atS), ...state.beats.map(([atS]) => atS)];

function correctAt(timeS) {
  if (!state) return;
  const distanceS = (otherS) => Math.abs(otherS - timeS);
  const [markS] = marksS()
    .filter((atS) => distanceS(atS) <= REACH_S)
    .toSorted((a, b) => distanceS(a) - distanceS(b));
  if (markS === undefined) return submit({ near_s: timeS });
  const row = byHand().find(([, atS]) => atS === markS);
  submit(row ? { drop: [row] } : { put: [["remove", markS, null]] });
}

const gestures = watchGestures(byId("wave"), {
  startS: () => startS,
  marksS: () => marksS().toSorted((a, b) => a - b),
  reject: (spanS) => submit({ put: [["reject", Math.min(...spanS), Math.max(...spanS)]] }),
  reveal,
  correctAt,
  say,
  draw,
});

const step = (direction) => goTo(startS + direction * STEP_S);
const undo = () => undoOrRedo("undo");
const redo = () => undoOrRedo("redo");
byId("overview").onclick = (event) =>
  show(state.span_s[0] + shareAcross(byId("overview"), event) * (state.span_s[1] - state.span_s[0]));
byId("earlier").onclick = () => step(-1);
byId("later").onclick = () => step(1);
byId("undo").onclick = undo;
byId("redo").onclick = redo;
byId("fault").onclick = () => {
  const beat = state.beats.find(([timeS, , isTrusted]) => !isTrusted && timeS > startS + VIEW_S);
  say(beat ? "" : "No later interval is rejected.");
  if (beat) show(beat[0]);
};
addEventListener("keydown", (event) => {
  const isCommand = event.ctrlKey || event.metaKey;
  const actions = isCommand
    ? { z: event.shiftKey ? redo : undo, y: redo }
    : { arrowleft: () => step(-1), arrowright: () => step(1), escape: gestures.cancel };
  const action = actions[event.key.toLowerCase()];
  if (!action || event.altKey || document.querySelector("dialog")) return;
  // Also while the page loads, or an arrow would go to the list of people.
  event.preventDefault();
  if (state) action();
});
addEventListener("resize", draw);

// Another tab or a spreadsheet may change the file, and people may be added or withdrawn.
async function follow(look) {
  if (unsaved().length || byId("unsaved").firstChild) await send();
  if (look % PEOPLE_EVERY === 0 || !participant) participant = await listPeople();
  if (!participant || (state && (await get("version", { simulated, participant })) === state.version)) return;
  say("");
  await refresh();
}

fill(byId("state"), progressView("Finding the beats").view);
for (let look = 0; ; look++) {
  await queue(() => follow(look));
  await sleep(state ? FOLLOW_MS : 3 * FOLLOW_MS);
}
