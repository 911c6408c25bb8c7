// Keeps this window and regions.toml in step. What is not yet on disk is in the browser's drafts.

import { get, post, Stopped } from "../common/api.js";
import { notify } from "../common/dialogs.js";
import { draft } from "../common/drafts.js";
import { freeName, fromFile, keysInUse, keysOn, takenNames, toFile } from "./ads.js";
import { noteClash } from "./clashes.js";
import { isInField } from "./controls.js";
import { isDragging, isInPolygon } from "./gestures.js";
import { differing, isSame, merge } from "./merge.js";
import { $, markingOf, marksNow, onChange, selected, state, stimulus, update } from "./state.js";

const SAVE_AFTER_MS = 400;
const LOOK_EVERY_MS = 3000;
const drafts = draft("regions/unsaved"); // by window
const windowId = crypto.randomUUID();
// The marks on disk, the version that they have there, and those that are on their way.
let base = marksNow();
let version = null;
let sent = null;
// The marks that this window's draft holds, if it has one.
let drafted = null;
let seen = base.markings;
// Markings that went with their pages are not on disk yet, though this window changed nothing.
let havePagesMoved = false;
let queue = Promise.resolve(true);
let hasStopped = false;
let timer;
let onStudy;

const changesTo = (from, to) => ({
  ads: differing(from.ads, to.ads),
  markings: differing(from.markings, to.markings),
});
const differ = (one, other) => Object.values(changesTo(one, other)).some((keys) => keys.length);
const isUnsaved = () => havePagesMoved || differ(base, marksNow());
const stampsOf = (ids) =>
  state.stimuli.filter(({ id }) => ids.includes(id)).map(({ id, stamp }) => [id, stamp]);
const unpacked = ({ ads, markings }) => ({ ads: new Map(ads), markings: new Map(markings) });

function packed(marks, keys) {
  const some = (kind) => [...marks[kind]].filter(([key]) => keys[kind].includes(key));
  return { ads: some("ads"), markings: some("markings") };
}

function unsavedWork() {
  const mine = changesTo(base, marksNow());
  const onWay = changesTo(base, sent ?? base);
  const keys = { ads: [...mine.ads, ...onWay.ads], markings: [...mine.markings, ...onWay.markings] };
  if (!keys.ads.length && !keys.markings.length) return undefined;
  // A marking is kept with its ads, and an ad with its markings, so that a clash can show each version whole.
  for (const [id, marking] of state.markings) {
    if (keysOn(marking).some((key) => keys.ads.includes(key))) keys.markings.push(id);
  }
  keys.ads.push(...keys.markings.flatMap((id) => keysOn(markingOf(id))));
  const [before, sending, after] = [base, sent ?? base, marksNow()].map((marks) => packed(marks, keys));
  return { keys, before, sending, after, stamps: stampsOf(keys.markings), isLeft: hasStopped };
}

function keepDraft() {
  // If the studio was opened again and took over the draft, only what is new since is still to be saved.
  if (hasStopped && drafted && !drafts.read()?.[windowId]) {
    base = drafted;
    sent = null;
  }
  const work = unsavedWork();
  drafted = work ? marksNow() : null;
  try {
    drafts.write({ ...drafts.read(), [windowId]: work });
  } catch {
    drafted = null; // the browser has no room, and so leaving the page is asked about
  }
}

// Lets any other window take over this one's draft.
function leaveDraft() {
  const all = drafts.read();
  if (all?.[windowId]) drafts.write({ ...all, [windowId]: { ...all[windowId], isLeft: true } });
}

// Adds changes that were made to other marks than those there are now. `stamps` are of the files that they were made on.
function joined(before, after, current, stamps) {
  const { marks, clashes } = merge(before, after, current);
  for (const id of clashes) noteClash(id, "windows", current, after);
  for (const [id, stamp] of stamps) {
    const isReplaced = state.stimuli.some((one) => one.id === id && one.stamp !== stamp);
    if (isReplaced && !isSame(marks.markings.get(id), current.markings.get(id))) {
      noteClash(id, "file", current, after);
    }
  }
  // Two windows may each have named an ad after the same brand.
  const inUse = keysInUse(marks);
  for (const key of differing(current.ads, marks.ads).filter((one) => inUse.has(one))) {
    const record = marks.ads.get(key);
    marks.ads.set(key, { ...record, name: freeName(record.name, takenNames(marks, [], key)) });
  }
  return marks;
}

function rescued(marks, works) {
  for (const { keys, before, sending, after, stamps } of works) {
    // The page may have closed before it heard that its last save had arrived.
    const hasArrived = !differ(unpacked(packed(marks, keys)), unpacked(sending));
    marks = joined(unpacked(hasArrived ? sending : before), unpacked(after), marks, stamps);
  }
  return marks;
}

// Takes in the study as it is on disk, and keeps on top of it what is unsaved here or was left by a closed window.
function takeIn(study) {
  const shown = stimulus();
  const region = stimulus() && selected();
  const stamps = stampsOf(changesTo(base, marksNow()).markings);
  const left = Object.entries(drafts.read() ?? {}).filter(
    ([id, work]) => id !== windowId && (work.isLeft || version === null),
  );
  const onDisk = fromFile(study.regions);
  Object.assign(state, { stimuli: study.stimuli, issues: study.issues });
  const own = joined(base, marksNow(), onDisk, stamps);
  const marks = rescued(
    own,
    left.map(([, work]) => work),
  );
  if (differ(own, marks)) notify("Changes that had not been saved were kept in this browser, and are back.");
  if (differ(marks, marksNow())) Object.assign(state, marks);
  base = onDisk;
  version = study.version;
  seen = state.markings;
  havePagesMoved = study.moved > 0;
  if (region) {
    state.selected = state.markings.get(shown.id)?.regions.findIndex((one) => isSame(one, region)) ?? -1;
  }
  keepDraft();
  if (left.length) {
    drafts.write({ ...drafts.read(), ...Object.fromEntries(left.map(([id]) => [id, undefined])) });
  }
  onStudy(study, shown);
}

// Whether taking in the study would change what the user is in the middle of.
function wouldDisturb(study) {
  if (!stimulus()) return false;
  const { id } = stimulus();
  const isGone = !study.stimuli.some((one) => one.id === id);
  const isChanged = !isSame(
    fromFile(study.regions).markings.get(id)?.regions ?? [],
    base.markings.get(id)?.regions ?? [],
  );
  const isNaming = isInField() && $("regions").contains(document.activeElement);
  return (isGone || isChanged) && (isDragging() || isInPolygon() || isNaming);
}

// Returns whether this window now knows the study as it is.
async function pull() {
  const study = await get("study", { known: version });
  if (study && wouldDisturb(study)) return false;
  if (study) takeIn(study);
  return true;
}

async function push() {
  sent = marksNow();
  keepDraft();
  const saved = await post("save", { version, regions: toFile(sent) });
  if (saved) {
    base = sent;
    version = saved;
    havePagesMoved = false;
  }
  sent = null;
  keepDraft();
  return Boolean(saved);
}

function showStatus() {
  const status = state.saveProblem ? "Not saved" : "Saving…";
  $("status").textContent = isUnsaved() ? status : "Saved";
  $("status").className = state.saveProblem && isUnsaved() ? "tag problem" : "soft";
}

// Resolves to whether everything is on disk. Calls queue up, since each needs the last one's version.
export function sync() {
  queue = queue.then(async () => {
    let saveProblem = "";
    try {
      let canSave = isUnsaved() || (await pull());
      // A save is turned away if the study has changed. That is then taken in, and the save tried again.
      while (canSave && isUnsaved()) {
        const isSaved = await push();
        canSave = isSaved || (await pull());
      }
      hasStopped = false;
    } catch (error) {
      hasStopped = error instanceof Stopped;
      // The bar at the top says that the studio has stopped.
      saveProblem = hasStopped
        ? "Changes are kept in this browser, and are saved when you open the studio again."
        : error.message;
      if (hasStopped) leaveDraft();
      if (!stimulus()) onStudy(null, null, error);
    }
    if (saveProblem !== state.saveProblem) update({ saveProblem });
    showStatus();
    return !isUnsaved();
  });
  return queue;
}

function noteChange() {
  if (seen === state.markings) return;
  seen = state.markings;
  keepDraft();
  showStatus();
  clearTimeout(timer);
  timer = setTimeout(sync, SAVE_AFTER_MS);
}

async function keepLooking() {
  if (!document.hidden) await sync();
  setTimeout(keepLooking, LOOK_EVERY_MS);
}

// `changed` is told of the study whenever it differs, with the stimulus that was shown, or else why it cannot be read.
export function startSaving(changed) {
  onStudy = changed;
  onChange(noteChange);
  addEventListener("focus", sync);
  addEventListener("beforeunload", (event) => isUnsaved() && !drafted && event.preventDefault());
  addEventListener("pagehide", () => {
    if (!isUnsaved()) return;
    leaveDraft();
    navigator.sendBeacon("save", JSON.stringify({ version, regions: toFile(state) }));
  });
  // The next page must find the last change on disk, and so must whoever quits.
  addEventListener("click", (event) => {
    if (event.target instanceof Element && event.target.closest("#shell button")) sync();
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || !isUnsaved()) return;
    event.preventDefault();
    sync().then(() => location.assign(link.href));
  });
  sync().then(() => setTimeout(keepLooking, LOOK_EVERY_MS));
}
