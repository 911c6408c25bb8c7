import { drawHead, drawPulse, drawScreen } from "./plots.js";

const KEYS = { F5: "pause", F6: "recalibrate", F7: "repeat", F8: "skip", F9: "continue", Escape: "abort" };
const CONFIRMED = { repeat: "stop this trial and repeat it", skip: "skip this trial", abort: "end the session" };
const PENDING = { pause: "Pausing", recalibrate: "Recalibrating" };
const CHECKS = { opening: "Validation", drift: "Drift check", closing: "Closing validation" };
const CONFIRM_MS = 3000, LOST_MS = 1500, NOTE_IDLE_MS = 15000, ORPHAN_MS = 20000;

const $ = (id) => document.getElementById(id);
const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
const degrees = (value) => (value == null ? "–" : `${value.toFixed(2)}°`);
const percent = (value) => (value == null ? "–" : `${Math.round(100 * value)}%`);

let live, about, frame, heardAt, noteTimer;
let armed = { until: 0 }, refusal = { until: 0 };

async function send(kind, value = "", trial = "") {
  const response = await fetch("send", { method: "POST", body: JSON.stringify({ kind, value, trial }) }).catch(() => null);
  if (!response?.ok) {
    const text = (await response?.json())?.error ?? "The session did not answer.";
    refusal = { text, until: performance.now() + CONFIRM_MS };
  }
  return response?.ok;
}

const armedCommand = () => (performance.now() < armed.until ? armed.name : "");

function command(name) {
  if (name in CONFIRMED && armedCommand() !== name) {
    armed = { name, trial: live?.trial, until: performance.now() + CONFIRM_MS };
  } else {
    send("command", name, armed.trial);
    armed = { until: 0 };
  }
}

// Gives the keyboard back to the participant, unless a note is being written.
function handBack() {
  if (document.activeElement !== $("note")) send("focus");
}

function banner() {
  const choices = live.decision?.options ?? {};
  const waiting = live.pending.filter((name) => name in PENDING).map((name) => PENDING[name]);
  if (performance.now() - heardAt > LOST_MS) return ["alarm", "The session has ended or is not answering", {}];
  if (armedCommand()) return ["warn", `Press again to ${CONFIRMED[armed.name]}`, choices];
  const alarms = Object.values(live.alarms);
  if (alarms.length) return ["alarm", [...alarms, live.decision?.text].filter(Boolean).join(". "), choices];
  if (performance.now() < refusal.until) return ["warn", refusal.text, choices];
  if (live.decision) return ["warn", live.decision.text, choices];
  if (waiting.length) return ["warn", `${waiting.join(" and ")} after this trial`, { continue: "Cancel" }];
  if (live.warnings?.length) return ["warn", live.warnings.slice(-2).join(" "), {}];
  if (!live.recording) return ["", "Nothing is being recorded", {}];
  return ["good", live.streams.length ? "All signals are arriving" : "This session uses no devices", {}];
}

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
      button.append(make("kbd", Object.keys(KEYS).find((key) => KEYS[key] === name)));
      return button;
    }),
  );
}

function showLive() {
  $("activity").textContent = live.activity.replace("/", " · ").replaceAll("_", " ");
  $("bar").value = live.done / (live.total || 1);
  const left = live.left_s ? ` · about ${Math.ceil(live.left_s / 60)} min left` : "";
  $("progress").textContent = live.total ? `${live.done} of ${live.total} trials done${left}` : "";
  $("recording").textContent = live.recording ? "Recording" : "Not recording";
  $("recording").classList.toggle("on", live.recording);
  $("credit").textContent = live.credit ?? "";
  $("pulse-note").textContent = live.streams?.includes("ppg") === false ? "not recorded" : "last 6 s";
  const possible = {
    pause: live.recording && !live.decision,
    recalibrate: live.streams?.includes("gaze"),
    repeat: live.trial,
    skip: live.trial,
    abort: true,
  };
  for (const button of document.querySelectorAll("footer button")) {
    const name = button.dataset.command;
    button.disabled = !possible[name];
    button.classList.toggle("pending", live.pending.includes(name));
    button.classList.toggle("armed", armedCommand() === name);
  }
  drawHead(live);
  if (about) drawScreen(live, about, frame);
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

async function get(path) {
  const response = await fetch(path).catch(() => null);
  // A runner that was killed could not close this window.
  if (!response && performance.now() - heardAt > ORPHAN_MS) close();
  return response?.status === 200 ? response : null;
}

async function updateLive() {
  const response = await get("state/live");
  if (!response) return;
  if (!live) handBack();
  const deciding = live?.decision;
  live = await response.json();
  heardAt = performance.now();
  if (live.decision && !deciding) await updateAbout();
  showLive();
  showBanner();
}

async function updateAbout() {
  about = (await (await get("state/about"))?.json()) ?? about;
  if (about) showAbout();
}

async function updatePulse() {
  drawPulse((await (await get("state/pulse"))?.json()) ?? []);
}

async function updateFrame() {
  const response = live?.video && (await get("frame"));
  const fresh = response ? await createImageBitmap(await response.blob()) : null;
  frame?.close();
  frame = fresh;
}

// One request at a time and a rest after each, so that their work never piles up within one of the participant's frames.
async function poll() {
  for (let turn = 0; ; turn++) {
    const other = turn % 10 === 0 ? updateAbout : turn % 2 ? updateFrame : updatePulse;
    for (const update of [updateLive, other]) {
      await update().catch(console.warn);
      await new Promise((resolve) => setTimeout(resolve, 45));
    }
  }
}

// A button never keeps the focus, or the participant's space bar would press it.
addEventListener("mousedown", (event) => {
  if (event.target === $("note")) return;
  event.preventDefault();
  $("note").blur();
});

addEventListener("click", (event) => {
  const name = event.target.closest("button")?.dataset.command;
  // A double click is a slip, not a confirmation.
  if (name && !(event.detail > 1 && name in CONFIRMED && performance.now() < armed.until - CONFIRM_MS + 300)) command(name);
  handBack();
});

addEventListener("keydown", (event) => {
  if (event.target === $("note")) return event.key === "Escape" && leaveNote();
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (event.repeat) return;
  if (event.key === "F2") return $("note").focus();
  if (event.key in KEYS) return command(KEYS[event.key]);
  send("key", { " ": "space", Enter: "return" }[event.key] ?? event.key.toLowerCase().replace("arrow", ""));
  if (event.key.length === 1) send("text", event.key);
  handBack();
});

function leaveNote() {
  clearTimeout(noteTimer);
  $("note").blur();
  handBack();
}

for (const type of ["focus", "input"]) {
  $("note").addEventListener(type, () => {
    clearTimeout(noteTimer);
    noteTimer = setTimeout(leaveNote, NOTE_IDLE_MS);
  });
}

$("note-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (await send("note", $("note").value)) $("note").value = "";
  leaveNote();
});

setInterval(() => live && showBanner(), 250);
poll();
