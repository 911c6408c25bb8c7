import { get, refusalText, send } from "./link.js";
import { expectDraft, field, noteIsOpen, openNote, saveNote } from "./note.js";
import { drawHead, drawHeart, drawScreen } from "./plots.js";

const PENDING = { pause: "Pausing", recalibrate: "Recalibrating" };
const CHECKS = { opening: "Validation", drift: "Drift check", closing: "Closing validation" };
const HEARTS = { ecg: "ECG", ppg: "Pulse" };
const WRITING = "The keyboard is yours until Enter saves the note. The participant's next screen waits.";
const CONFIRM_MS = 3000, DOUBLE_CLICK_MS = 500, LOST_MS = 1500, ORPHAN_MS = 20000;

const $ = (id) => document.getElementById(id);
const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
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
  if (performance.now() - heardAt > LOST_MS) return ["alarm", "The session is not answering. See the terminal.", {}];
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
  if (alarms.length || warnings.length) return [alarms.length ? "alarm" : "warn", sentences([...alarms, ...warnings]), choices];
  if (live.activity === "Saving") return ["", "Saving the session", {}];
  if (!live.recording) return ["", "Nothing is being recorded", {}];
  return ["good", live.streams.length ? "All signals are arriving" : "This session uses no devices", {}];
}

const sentences = (texts) => (texts.length > 1 ? texts.map((text) => text.replace(/\.?$/, ".")).join(" ") : texts[0]);

function showBanner() {
  const [level, text, choices] = banner();
  $("banner").className = level;
  if ($("message").textContent !== text) $("message").textContent = text;
  if ($("choices").dataset.shown === JSON.stringify(choices)) return;
  $("choices").dataset.shown = JSON.stringify(choices);
  $("choices").replaceChildren(
    ...Object.entries(choices).map(([name, label]) => {
      const button = make("button", label);
      button.dataset.command = name;
      if (name in about.keys) button.append(make("kbd", `Ctrl+Shift+${functionKey(name)}`));
      return button;
    }),
  );
}

function showLive() {
  $("activity").textContent = live.ending ? "Ended" : live.activity.replace("/", " · ").replaceAll("_", " ");
  document.querySelector("progress").value = live.done / (live.total || 1);
  const left = live.left_s && !live.ending ? ` · about ${Math.ceil(live.left_s / 60)} min left` : "";
  $("progress").textContent = live.total ? `${live.done} of ${live.total} trials done${left}` : "";
  $("recording").textContent = live.recording ? "Recording" : "Not recording";
  $("recording").classList.toggle("on", live.recording);
  $("credit").textContent = live.credit ?? "";
  if (live.streams) {
    const heart = Object.keys(HEARTS).find((signal) => live.streams.includes(signal));
    $("heart-name").textContent = HEARTS[heart] ?? "Heart";
    $("heart-note").textContent = heart ? "last 6 s" : "not recorded";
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
  drawHead(live);
  drawScreen(live, about, frame);
}

function showAbout() {
  $("participant").textContent = about.participant;
  $("title").textContent = about.title;
  $("rehearsal").hidden = !about.rehearsal;
  $("notes").textContent = about.notes.length ? `Noted: ${about.notes.toReversed().join("  ·  ")}` : "";
  $("valid").textContent = percent(about.valid);
  $("noise").textContent = degrees(about.rms_s2s_deg);
  $("rate").textContent = about.rate_hz ? `${about.rate_hz} Hz` : "–";
  $("distance").textContent = about.distance_mm ? `${Math.round(about.distance_mm / 10)} cm away` : "";
  const check = about.validation;
  if (!check) return;
  $("check").textContent = `${CHECKS[check.purpose]} ${check.attempt}`;
  $("verdict").textContent = check.passed ? "passed" : "failed";
  $("verdict").className = check.passed ? "good" : "warn";
  $("eyes").replaceChildren(
    ...Object.entries(check.eyes).map(([eye, [error, noise, loss]]) => {
      const row = make("tr");
      row.append(make("th", eye), ...[degrees(error), degrees(noise), percent(loss)].map((text) => make("td", text)));
      return row;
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
  drawHeart((await (await get("state/heart"))?.json()) ?? []);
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
      await new Promise((resolve) => setTimeout(resolve, 45));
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
