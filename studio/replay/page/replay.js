// Opens the clip that is asked for, and follows the study when people or regions are added.

import "../common/shell.js";
import { get, isCancelled, post, sleep, Stopped } from "../common/api.js";
import { notify } from "../common/dialogs.js";
import { button, byId, callout, capitalised, el, fill } from "../common/dom.js";
import { progressView } from "../common/jobs.js";
import { isSimulatedSide, nobodyYet, rehearsalNotice, sideSwitch } from "../common/sides.js";
import "./keys.js";
import { counterpart, listClips, markClip } from "./list.js";
import { keepPlace, opening } from "./place.js";
import { closeClip, hasClip, isPlaying, openClip, play, timeS } from "./player.js";

const EVERYONE = "";
const FOLLOW_MS = 2000;
const IDLE_MS = 200;
// Reading more people than this takes a while, so the page then opens with the first of them.
const MOST_READ_AT_ONCE = 20;
const isInStudy = location.pathname.includes("/study/");
const simulated = isSimulatedSide(opening, await get("sides"));

// What the user last asked for. It outlasts a viewer who has no such clip, and a load that fails.
const wanted = {
  participant: opening.get("participant") ?? EVERYONE,
  trial: opening.get("trial") ?? "",
  stimulus: opening.get("stimulus") ?? "",
  entry: null,
  isPicked: false,
  timeS: Number(opening.get("time_s")) || 0,
};
let isOnWanted = false;
let version = "";
let loading = new AbortController();

// In short steps, so that it stops as soon as anything else is asked for, and never holds up the frames.
async function readEveryone(container, title, signal) {
  const { view, report } = progressView(title);
  for (;;) {
    while (isPlaying()) await sleep(IDLE_MS);
    signal.throwIfAborted();
    const progress = await post("read_everyone", { simulated });
    signal.throwIfAborted();
    if (progress.done === progress.total) return view.remove();
    report(progress);
    if (!view.isConnected) fill(container, view);
  }
}

function leaveClip() {
  if (isOnWanted && hasClip()) wanted.timeS = timeS;
  closeClip();
  fill(byId("awaited"));
}

function fail(error) {
  if (isCancelled(error)) return;
  loading.abort();
  leaveClip();
  const text =
    error instanceof Stopped ? "Nothing can be replayed until the studio is open again." : error.message;
  const again = button("Try again", () => load());
  fill(byId("state"), callout("problem", el("b", {}, "This cannot be replayed"), `\n${text}`, again));
}

async function listPeople(signal) {
  const status = await get("version", { simulated }, signal);
  version = JSON.stringify(status);
  if (!status.sides[simulated ? "simulated" : "real"]) {
    leaveClip();
    listClips([], pickClip);
    byId("viewer").hidden = true;
    const then =
      "Each session can be watched here as soon as it has ended: one person's gaze, or everyone's.";
    fill(byId("state"), nobodyYet(simulated, status.sides, then));
    return false;
  }
  const { people } = await get("people", { simulated }, signal).catch((error) => {
    if (signal.aborted) version = ""; // so that the study is looked at again
    throw error;
  });
  const isUnasked = !wanted.isPicked && !wanted.entry && !wanted.trial && !wanted.stimulus;
  if (wanted.participant === EVERYONE) {
    // The list begins with everyone, if there are several.
    const [first, second] = people;
    wanted.participant = isUnasked && people.length > MOST_READ_AT_ONCE ? second : first;
  }
  const options = people.map((id) => new Option(id || "Everyone", id));
  // An open list would close if it were made anew.
  if (String(people) !== String([...byId("who").options].map((option) => option.value))) {
    fill(byId("who"), options);
  }
  byId("who").value = wanted.participant;
  byId("viewer").hidden = false;
  return true;
}

// The viewer's clips are listed even if the one that is wanted cannot be found.
async function findEntry(signal) {
  const { participant, trial, stimulus } = wanted;
  if (participant === EVERYONE) await readEveryone(byId("state"), "Reading everyone's gaze", signal);
  const entries = await get("entries", { simulated, participant }, signal).catch((error) => {
    if (!signal.aborted) listClips([], pickClip);
    throw error;
  });
  listClips(entries, pickClip);
  if (!entries.length && !wanted.isPicked) {
    wanted.participant = byId("who").options[1].value;
    byId("who").value = wanted.participant;
    return findEntry(signal);
  }
  if (!entries.length) {
    throw new Error("Nobody has gaze that the study's rules allow. Choose one person as the viewer.");
  }
  if (!wanted.entry) {
    const chosen = await get("choose", { simulated, participant, trial, stimulus }, signal);
    wanted.entry = entries.find((entry) => entry.name === chosen.trial);
  }
  const entry = counterpart(entries, wanted.entry);
  if (!entry) {
    notify(
      `${participant || "Everyone"} has no clip of “${wanted.entry.title}”, so the first is shown.`,
      "info",
    );
  }
  isOnWanted = Boolean(entry);
  return entry ?? entries[0];
}

async function showEntry(entry, signal, playsOn) {
  const query = { simulated, participant: wanted.participant, trial: entry.name };
  const names = {
    whose: `${query.participant || "Everyone"} · ${capitalised(entry.group)}`,
    title: entry.title,
  };
  markClip(entry.name);
  keepPlace({ ...query, stimulus: "" });
  const details = await get("details", query, signal);
  fill(byId("state"));
  openClip({ ...details, ...names, query, failed: fail }, isOnWanted ? wanted.timeS : 0);
  if (playsOn) play(true);
  if (!details.awaits_everyone) return;
  await readEveryone(byId("awaited"), "Reading everyone's gaze for the dispersion curve", signal);
  openClip({ ...(await get("details", query, signal)), ...names, query, failed: fail }, timeS);
}

async function load({ entry = null, playsOn = false } = {}) {
  loading.abort();
  loading = new AbortController();
  const { signal } = loading;
  leaveClip();
  fill(byId("state"), progressView("Loading").view);
  try {
    if (entry) Object.assign(wanted, { entry, timeS: 0 });
    isOnWanted ||= Boolean(entry);
    if (!entry && !(await listPeople(signal))) return;
    await showEntry(entry ?? (await findEntry(signal)), signal, playsOn);
  } catch (error) {
    if (!signal.aborted) fail(error);
  }
}

function pickClip(entry) {
  load({ entry });
}

function pickViewer() {
  Object.assign(wanted, { participant: byId("who").value, isPicked: true });
  // What the address asked for may be the very thing that could not be found.
  if (!wanted.entry) Object.assign(wanted, { trial: "", stimulus: "" });
  // The clips that are listed are the last viewer's.
  listClips([], pickClip);
  load({ playsOn: isPlaying() });
}

async function follow() {
  if (!document.hidden && !isPlaying()) {
    const before = version;
    const status = await get("version", { simulated }).catch(() => null);
    if (status && before === version && JSON.stringify(status) !== version && !isPlaying()) load();
  }
  setTimeout(follow, FOLLOW_MS);
}

if (isInStudy) fill(byId("sides"), sideSwitch(simulated));
if (simulated) document.querySelector("main").before(rehearsalNotice());
byId("who").onchange = pickViewer;
load();
setTimeout(follow, FOLLOW_MS);
