// The console's page: what the session is doing, its alarms, and the operator's commands.

import { sleep } from "../common/api.js";
import { byId, el } from "../common/dom.js";
import { drawHead, drawHeart } from "../common/plots.js";
import { get, refusalText, send } from "./link.js";
import { drawMirror } from "./mirror.js";
import { expectDraft, field, noteIsOpen, openNote, saveNote } from "./note.js";

const PENDING = { pause: "Pausing", recalibrate: "Recalibrating" };
const CHECKS = { opening: "Validation", drift: "Drift check", closing: "Closing validation" };
const HEARTS = { ecg: "ECG", ppg: "Pulse" };
const WRITING = "The keyboard is yours until Enter saves the note. The participant's next screen waits.";
const REST_MS = 45;
const CONFIRM_MS = 3000;
const DOUBLE_CLICK_MS = 500;
const LOST_MS = 1500;
const ORPHAN_MS = 20000;

const degrees = (value) => (value == null ? "–" : `${value.toFixed(2)}°`);
const percent = (value) => (value == null ? "–" : `${Math.round(100 * value)}%`);
const commandButtons = () => [...document.querySelector("footer").querySelectorAll("button")];
// The footer says once which two keys are held with these.
const functionKey = (name) => about.keys[name].split("+").at(-1).toUpperCase();

let live, about, frame, heardAt, armed;

// The command that one more press would carry out. A press in another trial is a first press again.
function armedCommand() {
  if (!armed || performance.now() - armed.at > CONFIRM_MS) return "";
  return armed.name === "abort" || armed.trial === live.trial ? armed.name : "";
}

function command(name) {
  if (!live?.offered.includes(name) || live.ending) return;
  if (name === "note") return openNote();
  if (name in about.confirmed && armedCommand() !== name) {
    armed = { name, trial: live.trial, at: performance.now() };
  } else {
    send("command", name, live.trial);
    armed = undefined;
  }
}

// Gives the keyboard back to the participant, unless a note is being written.
function handBack() {
  if (!noteIsOpen() && !live?.ending) send("focus");
}

function banner() {
  if (live.ending) return [live.ending.level, live.ending.text, { dismiss: "Close" }];
  if (performance.now() - heardAt > LOST_MS) {
    return ["alarm", "The session is not answering. See the studio or the terminal.", {}];
  }
  const waiting = live.pending.map((name) => PENDING[name]).join(" and ");
  const choices = live.decision?.options ?? (waiting ? { continue: "Cancel" } : {});
  if (armedCommand()) return ["warn", `Press again to ${about.confirmed[armed.name]}`, choices];
  if (live.prompt) return ["warn", live.prompt, choices];
  const alarms = Object.values(live.alarms);
  const warnings = [
    refusalText(),
    live.decision?.text,
    waiting && `${waiting} after this ${live.trial ? "trial" : "step"}`,
    noteIsOpen() && WRITING,
    about.stutter,
    ...(live.warnings ?? []).slice(-2),
  ].filter(Boolean);
  if (alarms.length || warnings.length) {
    return [alarms.length ? "alarm" : "warn", sentences([...alarms, ...warnings]), choices];
  }
  if (live.activity === "Saving") return ["", "Saving the session", {}];
  if (!live.recording) return ["", "Nothing is being recorded", {}];
  return ["good", live.streams.length ? "All signals are arriving" : "This session uses no devices", {}];
}

const sentences = (texts) =>
  texts.length > 1 ? texts.map((text) => text.replace(/\.?$/, ".")).join(" ") : texts[0];

function showBanner() {
  const [level, text, choices] = banner();
  byId("banner").className = level;
  if (byId("message").textContent !== text) byId("message").textContent = text;
  if (byId("choices").dataset.shown === JSON.stringify(choices)) return;
  byId("choices").dataset.shown = JSON.stringify(choices);
  byId("choices").replaceChildren(
    ...Object.entries(choices).map(([name, label]) => {
      const keys = name in about.keys && el("kbd", {}, `Ctrl+Shift+${functionKey(name)}`);
      return el("button", { "data-command": name }, label, keys);
    }),
  );
}

function showLive() {
  byId("activity").textContent = live.ending
    ? "Ended"
    : live.activity.replace("/", " · ").replaceAll("_", " ");
  document.querySelector("progress").value = live.done / (live.total || 1);
  const left = live.left_s && !live.ending ? ` · about ${Math.ceil(live.left_s / 60)} min left` : "";
  byId("progress").textContent = live.total ? `${live.done} of ${live.total} trials done${left}` : "";
  byId("recording").textContent = live.recording ? "Recording" : "Not recording";
  byId("recording").classList.toggle("on", live.recording);
  byId("credit").textContent = live.credit ?? "";
  if (live.streams) {
    const heart = Object.keys(HEARTS).find((signal) => live.streams.includes(signal));
    byId("heart-name").textContent = HEARTS[heart] ?? "Heart";
    byId("heart-note").textContent = heart ? "last 6 s" : "not recorded";
  }
  field.disabled = Boolean(live.ending);
  document.body.classList.toggle("ended", Boolean(live.ending));
  for (const button of commandButtons()) {
    const name = button.dataset.command;
    button.disabled = Boolean(live.ending) || !live.offered.includes(name);
    button.querySelector("kbd").textContent = functionKey(name);
    button.classList.toggle("pending", live.pending.includes(name));
    button.classList.toggle("armed", armedCommand() === name);
  }
  drawHead(byId("head"), live.head, live.well_placed);
  drawMirror(byId("screen"), live, about, frame);
}

function showAbout() {
  byId("participant").textContent = about.participant;
  byId("title").textContent = about.title;
  byId("rehearsal").hidden = !about.rehearsal;
  byId("notes").textContent = about.notes.length ? `Noted: ${about.notes.toReversed().join("  ·  ")}` : "";
  byId("valid").textContent = percent(about.valid);
  byId("noise").textContent = degrees(about.rms_s2s_deg);
  byId("rate").textContent = about.rate_hz ? `${about.rate_hz} Hz` : "–";
  byId("distance").textContent = about.distance_mm ? `${Math.round(about.distance_mm / 10)} cm away` : "";
  const check = about.validation;
  if (!check) return;
  byId("check").textContent = `${CHECKS[check.purpose]} ${check.attempt}`;
  byId("verdict").textContent = check.passed ? "passed" : "failed";
  byId("verdict").className = check.passed ? "good" : "warn";
  byId("eyes").replaceChildren(
    ...Object.entries(check.eyes).map(([eye, [error, noise, loss]]) => {
      const cells = [degrees(error), degrees(noise), percent(loss)].map((text) => el("td", {}, text));
      return el("tr", {}, el("th", {}, eye), cells);
    }),
  );
}

async function updateLive() {
  const showDraft = expectDraft();
  const response = about && (await get("state/live"));
  // A runner that was killed could not close this window.
  if (!response && performance.now() - heardAt > ORPHAN_MS) close();
  if (!response) return;
  const before = live;
  live = await response.json();
  heardAt = performance.now();
  showDraft(live.draft);
  if (!before) handBack();
  if (live.ending || (live.decision && !before?.decision)) await updateAbout();
  showLive();
  showBanner();
}

async function updateAbout() {
  about = (await (await get("state/about"))?.json()) ?? about;
  if (about) showAbout();
}

async function updateHeart() {
  drawHeart(byId("heart"), (await (await get("state/heart"))?.json()) ?? []);
}

async function updateFrame() {
  const response = live?.video && (await get("frame"));
  const fresh = response ? await createImageBitmap(await response.blob()) : null;
  frame?.close();
  frame = fresh;
}

// One request at a time and a rest after each, so that their work never piles up within one of the participant's frames.
async function poll() {
  for (let turn = 0; !live?.ending; turn++) {
    let other = turn % 2 ? updateFrame : updateHeart;
    if (turn % 10 === 0 || !about) other = updateAbout;
    for (const update of [other, updateLive]) {
      await update().catch(console.warn);
      await sleep(REST_MS);
    }
  }
}

// A button never keeps the focus, or the participant's space bar would press it.
addEventListener("mousedown", (event) => {
  if (event.target === field) return;
  event.preventDefault();
  // Only an empty note is given up by a click elsewhere: the operator may pause, and then write on.
  if (!field.value) saveNote();
});

addEventListener("click", (event) => {
  const name = event.target instanceof Element && event.target.closest("button")?.dataset.command;
  if (name === "dismiss") return send("dismiss").then(() => close());
  // A double click is a slip, not a confirmation.
  const slip = event.detail > 1 && armedCommand() === name && performance.now() - armed.at < DOUBLE_CLICK_MS;
  if (name && !slip) command(name);
  handBack();
});

addEventListener("keydown", (event) => {
  const chord = event.ctrlKey && event.shiftKey && `ctrl+shift+${event.key.toLowerCase()}`;
  const name = Object.keys(about?.keys ?? {}).find((one) => about.keys[one] === chord);
  if (name) {
    event.preventDefault();
    if (!event.repeat) command(name);
  } else if (noteIsOpen()) {
    noteKey(event);
  } else if (!live?.ending) {
    participantKey(event);
  }
});

function noteKey(event) {
  field.focus();
  const saves = ["Enter", "Escape"].includes(event.key) && !event.isComposing;
  if (saves || /^(Tab|F\d+)$/.test(event.key)) event.preventDefault();
  if (saves) saveNote();
}

function participantKey(event) {
  event.preventDefault();
  // Windows reports AltGr, which types letters, as Ctrl+Alt.
  const plain = !(event.ctrlKey || event.altKey || event.metaKey) || event.getModifierState("AltGraph");
  if (event.repeat || !plain || event.key === "Shift") return;
  send("key", event.key);
  handBack();
}

setInterval(() => live && showBanner(), 250);
poll();
