// The Collect page: starting sessions, the one that is running, and who has taken part.

import "../common/shell.js";
import { get, Stopped } from "../common/api.js";
import { guarded } from "../common/dialogs.js";
import { byId, callout, capitalised, changeDetector, el, fill } from "../common/dom.js";
import { draft, place, rememberPlace } from "../common/drafts.js";
import { unsavedNotes } from "../common/forms/unsaved.js";
import { peopleView } from "./people.js";
import { followSimulation, sessionCard, startCards } from "./session.js";

const LOOK_EVERY_MS = 1000;
// Sessions may also be run from a terminal, or arrive through a sync service.
const LOOKS_BETWEEN_ROLLS = 15;

const session = el("div");
const starts = el("div", {}, el("progress", { "aria-label": "Loading" }));
const people = el("div", { class: "stack" });
const page = {
  // Which side is listed. Until it is chosen, the one that a new session would go to.
  simulated: place("simulated") ? place("simulated") === "true" : null,
  isRunning: false,
  progress: el("div"),
  load,
  look,
  showSide(simulated) {
    page.simulated = simulated;
    rememberPlace({ simulated });
    return load();
  },
};
const hasSessionChanged = changeDetector();
const hasStandingChanged = changeDetector();
const haveStartsChanged = changeDetector();
let looks = 0;

function cannotRun(obstacles) {
  const links = ["design", "room"].map((name) =>
    el("a", { class: "button", href: `../${name}/` }, `Go to ${capitalised(name)}`),
  );
  const reasons = obstacles.map((text) => callout("warning", text));
  const heading = el("h2", {}, "Nobody can be run yet");
  return el("div", { class: "card stack" }, heading, reasons, el("div", { class: "row" }, links));
}

async function load() {
  try {
    const real = await get("standing");
    const needsRehearsals = real.rig.is_simulated || page.simulated;
    const rehearsals = needsRehearsals ? await get("standing", { simulated: true }) : null;
    page.simulated ??= real.rig.is_simulated && !real.people.length;
    const standing = page.simulated ? rehearsals : real;
    const next = real.rig.is_simulated ? rehearsals : real;
    if (haveStartsChanged([next.next_id, next.rig, next.chosen, next.factors, next.obstacles])) {
      fill(starts, next.obstacles.length ? cannotRun(next.obstacles) : startCards(next, page));
    }
    page.keys = real.keys;
    if (hasStandingChanged([standing, page.simulated, page.isRunning])) {
      fill(people, peopleView(standing, page));
    }
  } catch (error) {
    if (error instanceof Stopped) return;
    // Both are drawn again once they can be read.
    haveStartsChanged(null);
    hasStandingChanged(null);
    fill(starts);
    fill(people, callout("problem", error.message));
  }
}

async function look() {
  const state = await get("session");
  if (!hasSessionChanged(state)) return;
  const wasRunning = page.isRunning;
  page.isRunning = state?.state === "running";
  starts.hidden = page.isRunning;
  fill(session, state && sessionCard(state, page));
  if (wasRunning !== page.isRunning || state?.state === "over") await load();
}

const unsaved = el("div", { class: "stack" }, unsavedNotes());
addEventListener("storage", () => fill(unsaved, unsavedNotes()));
fill(byId("page"), el("h1", {}, "Collect"), unsaved, session, starts, page.progress, people);
await load();
await look();
// One that was started before the page was left may be running still, or have failed meanwhile.
const simulation = await get("../common/job", { name: "simulate" });
if (simulation && simulation.id === draft("simulation").read()) {
  guarded(() => followSimulation(simulation, page))();
}
setInterval(async () => {
  if (document.hidden) return;
  await look();
  looks += 1;
  if (looks % LOOKS_BETWEEN_ROLLS === 0 && !page.isRunning && !document.querySelector("dialog")) await load();
}, LOOK_EVERY_MS);
