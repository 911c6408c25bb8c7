// Has the server follow a region through its video, and again whenever it is corrected.

import { isCancelled, post, sleep, Stopped } from "../common/api.js";
import { ask, notify } from "../common/dialogs.js";
import { counted, el } from "../common/dom.js";
import { draft } from "../common/drafts.js";
import { followJob } from "../common/jobs.js";
import { isFollowed, ownKeyframes, startKeyframes, unsureStretches } from "./keyframes.js";
import { isSame } from "./merge.js";
import { $, change, markingOf, now, onChange, selected, state, stimulus, update } from "./state.js";

// Nudges come in runs, and only the last is followed.
const SETTLE_MS = 500;
// What is being followed. A region is known by its own keyframes, so one that has changed meanwhile is left alone.
const runs = new Set();
const unfinished = draft("regions/following");

const placeOf = ({ id, own }) =>
  markingOf(id).regions.findIndex((region) => isSame(ownKeyframes(region), own));
const unfinishedBut = ({ id, own }) =>
  (unfinished.read() ?? []).filter((other) => !isSame(other, { id, own }));
export const isBeingFollowed = (region) =>
  [...runs].some(({ id, own }) => id === stimulus().id && isSame(ownKeyframes(region), own));

function stop(run) {
  runs.delete(run);
  if (!run.isCutOff) unfinished.write(unfinishedBut(run));
  run.view.remove();
  if (run.job) post("../common/cancel", { name: run.job.name }).catch(() => {});
}

async function keyframesFor(run, waitMs) {
  await sleep(waitMs);
  if (!runs.has(run)) return null;
  run.job = await post("follow", { on: run.id, region: markingOf(run.id).regions[placeOf(run)] });
  if (runs.has(run)) return followJob(run.job, run.view);
  stop(run);
  return null;
}

// With `joins`, the result is undone together with the step that was just made.
async function follow({ id, own }, { waitMs = 0, joins = false } = {}) {
  const run = { id, own, job: null, isCutOff: false, view: el("div") };
  const markings = state.markings;
  runs.add(run);
  unfinished.write([...unfinishedBut(run), { id, own }]);
  $("jobs").append(run.view);
  update();
  try {
    const keyframes = await keyframesFor(run, waitMs);
    if (!runs.delete(run)) return;
    const index = placeOf(run);
    change(
      (next) => Object.assign(next.regions[index], { keyframes }),
      {},
      { id, joins: joins && markings === state.markings },
    );
    const unsure = unsureStretches({ keyframes }).length;
    if (unsure && !joins) {
      notify(
        `Followed, with ${counted(unsure, "unsure stretch", "unsure stretches")}. Press U to check.`,
        "warning",
      );
    }
  } catch (error) {
    run.isCutOff = error instanceof Stopped;
    if (!isCancelled(error) && !run.isCutOff && runs.has(run)) notify(error.message, "problem");
  } finally {
    run.job = null;
    stop(run);
    update();
  }
}

export const canFollow = (region) =>
  Boolean(region) && (!region.keyframes.length || ownKeyframes(region).some(({ visible }) => visible));

export function followSelected() {
  if (stimulus().role !== "video" || !canFollow(selected()) || isBeingFollowed(selected())) return;
  const joins = !selected().keyframes.length;
  change((next) => startKeyframes(next.regions[state.selected], now()));
  follow({ id: stimulus().id, own: ownKeyframes(selected()) }, { joins });
}

export function unfollow() {
  [...runs].filter((run) => run.id === stimulus().id && placeOf(run) === state.selected).forEach(stop);
  change((next) => Object.assign(next.regions[state.selected], { keyframes: ownKeyframes(selected()) }));
}

// Changes the selected region. One that follows an object does so again, on both sides of the change.
export function correct(edit) {
  if (!selected()) return;
  const follows = isFollowed(selected()) || isBeingFollowed(selected());
  const before = state.markings;
  change((next) => edit(next.regions[state.selected]));
  if (follows && before !== state.markings && canFollow(selected()) && !isBeingFollowed(selected())) {
    follow({ id: stimulus().id, own: ownKeyframes(selected()) }, { waitMs: SETTLE_MS, joins: true });
  }
}

// Goes on with what a reload or a stopped studio cut short.
export function resumeFollowing() {
  const earlier = unfinished.read() ?? [];
  unfinished.clear();
  for (const run of earlier) if (placeOf(run) >= 0) follow(run);
}

// Only this page saves what was followed, since it alone knows what has been changed or undone meanwhile.
function warnBeforeLeaving() {
  let mayLeave = false;
  addEventListener("beforeunload", (event) => runs.size > 0 && !mayLeave && event.preventDefault());
  async function askFirst(event) {
    const link = event.target instanceof Element && event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || !runs.size || mayLeave) return;
    event.preventDefault();
    event.stopPropagation();
    mayLeave = await ask({
      title: "A region is still being followed",
      body: "If you leave now, the results have it only where you put it. It is followed when you next open Regions.",
      yes: "Leave anyway",
      no: "Stay",
      danger: true,
    });
    if (mayLeave) link.click();
  }
  addEventListener("click", askFirst, { capture: true });
}

export function startFollowing() {
  warnBeforeLeaving();
  onChange(() => [...runs].filter((run) => placeOf(run) < 0).forEach(stop));
}
